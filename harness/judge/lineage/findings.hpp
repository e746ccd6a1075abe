#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/plan/portable/outline.hpp"
#include "harness/results/mismatch.hpp"
#include "harness/telemetry/trace_tree.hpp"

namespace conform::judge {

/// The span of each activity that is a leaf, by its index, or nullptr.
using LeafSpans = std::vector<const TreeNode*>;

/// Gathers the breaches of the lineage rules.
class LineageFindings {
 public:
  /// `rule` is in the table of findings.cpp. `observed` is the same on every run, so that a
  /// baseline can pin it.
  void add(std::string_view rule, const plan::Activity& subject, const std::string& observed,
           std::string account);

  /// Whether the span is marked as failed if, and only if, the activity fails.
  void check_mark(const plan::Activity& subject, bool marked);

  std::vector<Mismatch> mismatches;
};

/// Such as "the call outer[0]/ask/call_1".
std::string phrase_for(const plan::Activity& activity);

/// A span's ancestors, outermost first.
std::vector<const TreeNode*> ancestors_of(const TreeNode& span);

/// Such as "under a > b", or "at the top of its trace".
std::string place_below(const std::vector<const TreeNode*>& ancestors);

/// A pattern from the adapter's `span_names`, filled in.
std::string span_name(std::string_view pattern, std::string_view name);

}  // namespace conform::judge
