#pragma once

#include <string_view>
#include <vector>

#include "harness/evidence/evidence.hpp"

namespace conform {

/// The spans, observations and Langfuse traces of one action as a view nests them, without a copy
/// of any. Each is a record, whose members are made when they are read.
class LazyView {
 public:
  using Records = std::vector<const TreeNode*>;

  /// Whether the trees are those that a view would have. Where ids repeat or parents form a cycle,
  /// the order of the spans decides, and a view refuses a tree that is too deep.
  static bool suits(const EvidenceTrees& trees);

  /// It points into the trees.
  explicit LazyView(const EvidenceTrees& trees);
  LazyView(const LazyView&) = delete;
  LazyView& operator=(const LazyView&) = delete;

  [[nodiscard]] const Records& spans() const { return spans_; }
  [[nodiscard]] const Records& root_spans() const { return root_spans_; }
  [[nodiscard]] const Records& traces() const { return traces_; }

  /// Whether this is the key under which a view lists the record's children.
  static bool lists_children(const TreeNode& record, std::string_view key);
  /// Any other member, as `span_member` gives it.
  const Json* member(const TreeNode& record, std::string_view key, Json& room) const;
  /// What a view says in `whole_doubles_as_integers`.
  [[nodiscard]] bool may_be_from_javascript(const TreeNode& record) const;

 private:
  const Evidence& evidence_;
  const Records& root_spans_;
  Records spans_;
  /// One for each trace, with neither a span nor an observation.
  std::vector<TreeNode> trace_nodes_;
  Records traces_;
};

}  // namespace conform
