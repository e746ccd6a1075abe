#include "harness/judge/lineage/findings.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <stdexcept>

#include <absl/strings/str_replace.h>

#include "harness/base/text.hpp"
#include "harness/judge/lineage/lineage.hpp"

namespace conform::judge {
namespace {

struct LineageRule {
  std::string_view name;
  std::string_view expected;
  /// What follows "a call" or "a node" in a sentence on any breach of it.
  std::string_view breach;
};

constexpr std::array lineage_rules{
    LineageRule{"not_made", "a request", "was never made"},
    LineageRule{"span_count", "one span", "has no span, or several"},
    LineageRule{"other_trace", "the trace of the run", "is in another trace"},
    LineageRule{"wrong_ancestors", "the spans on its path", "is not under the nodes on its path"},
    LineageRule{"under_twin", "a span of its own execution", "is under a twin of its own parent"},
    LineageRule{"unmarked_failure", "a span marked as failed", "failed, and is not marked so"},
    LineageRule{"marked_success", "no mark of failure", "succeeded, and is marked as failed"},
    LineageRule{"left_open", "an end", "was left open"},
    LineageRule{"out_of_order", "a start after the call before", "starts out of order"},
    LineageRule{"wrong_width", "a span as wide as the call", "has a span of the wrong width"},
};

/// In the order of `Activity::Kind`.
constexpr std::array<std::string_view, 8> activity_nouns{"run",        "span", "node",      "task",
                                                         "delegation", "call", "user_span", "tool"};

const LineageRule& lineage_rule(std::string_view name) {
  const auto* const found = std::ranges::find(lineage_rules, name, &LineageRule::name);
  if (found == lineage_rules.end()) {
    throw std::logic_error("no lineage rule is called " + std::string(name));
  }
  return *found;
}

std::string_view noun_of(const plan::Activity& activity) {
  return activity_nouns.at(static_cast<std::size_t>(activity.kind));
}

std::string in_prose(std::string_view noun) {
  return noun == "user_span" ? "user's span" : std::string(noun);
}

}  // namespace

void LineageFindings::add(std::string_view rule, const plan::Activity& subject,
                          const std::string& observed, std::string account) {
  mismatches.push_back(
      {.path = {lineage_key,
                rule,
                noun_of(subject),
                {subject.path.empty() ? "root" : subject.path, PathStep::Form::entry}},
       .expected = lineage_rule(rule).expected,
       .observed = observed,
       .account = std::move(account),
       .position = subject.position,
       .kind = Mismatch::Kind::rule});
}

void LineageFindings::check_mark(const plan::Activity& subject, bool marked) {
  if (subject.may_be_cut_short || subject.fails == marked) {
    return;
  }
  add(marked ? "marked_success" : "unmarked_failure", subject, marked ? "ERROR" : "no mark",
      phrase_for(subject) + (marked ? " succeeded, but its span is marked as failed"
                                    : " failed, but its span is not marked as failed"));
}

std::string lineage_symptom(const Path& path) {
  return std::format("a {} {}", in_prose(path.at(2).name), lineage_rule(path.at(1).name).breach);
}

std::string phrase_for(const plan::Activity& activity) {
  return std::format("the {}{}{}", in_prose(noun_of(activity)), activity.path.empty() ? "" : " ",
                     activity.path);
}

std::vector<const TreeNode*> ancestors_of(const TreeNode& span) {
  std::vector<const TreeNode*> ancestors;
  for (const TreeNode* up = span.parent; up != nullptr && !up->on_cycle; up = up->parent) {
    ancestors.push_back(up);
  }
  std::ranges::reverse(ancestors);
  return ancestors;
}

std::string place_below(const std::vector<const TreeNode*>& ancestors) {
  std::vector<std::string> names;
  names.reserve(ancestors.size());
  for (const TreeNode* ancestor : ancestors) {
    names.emplace_back(ancestor->name);
  }
  return names.empty() ? "at the top of its trace" : "under " + join(names, " > ");
}

std::string span_name(std::string_view pattern, std::string_view name) {
  return absl::StrReplaceAll(pattern, {{"{name}", name}});
}

}  // namespace conform::judge
