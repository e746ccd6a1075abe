// Rules on one model call that is recorded twice, as when two instrumentations are on.

#include <algorithm>
#include <array>
#include <format>
#include <tuple>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/match.h>

#include "harness/judge/rules/rule.hpp"

namespace conform::judge {
namespace {

/// Without two response ids the models decide, of which one may add a vendor or a date.
bool may_be_one_call(const Meaning& one, const Meaning& other) {
  if (!one.response_id.empty() && !other.response_id.empty()) {
    return one.response_id == other.response_id;
  }
  return absl::StrContains(one.model(), other.model()) ||
         absl::StrContains(other.model(), one.model());
}

/// A wrapper that counts no tokens is no second record. Nor is one that the inner span is named
/// after, as `ai.streamText.doStream` is, when the call failed and neither has any.
bool records_again(const TreeNode& inner, const TreeNode& outer) {
  const Meaning& call = inner.meaning;
  if (outer.meaning.role != call.role || !may_be_one_call(call, outer.meaning)) {
    return false;
  }
  if (counts_tokens(call.usage) || counts_tokens(outer.meaning.usage)) {
    return counts_tokens(outer.meaning.usage) &&
           (counts_tokens(call.usage) || !call.model().empty());
  }
  return !call.model().empty() && !outer.meaning.model().empty() &&
         !inner.name.starts_with(std::string(outer.name) + ".");
}

/// A tool, an agent or a server between two model calls makes the inner one a call of its own.
std::optional<Breach> recorded_twice(const TreeNode& span) {
  const auto decides = [&](const TreeNode& outer) {
    const Role role = outer.meaning.role;
    return role == Role::tool || role == Role::agent || records_again(span, outer);
  };
  const TreeNode* outer = span.meaning.is_model_call() ? nearest_ancestor(span, decides) : nullptr;
  if (outer == nullptr || !outer->meaning.is_model_call()) {
    return std::nullopt;
  }
  return Breach{"another record of its model call around it",
                std::format(", {} with the id {}", outer->name, outer->id)};
}

/// The instrumentation that made the record, or nothing.
std::string_view scope_of(const TreeNode& node) {
  return node.span != nullptr ? std::string_view(node.span->origin->scope)
                              : text_in(member(member(node.field("metadata"), "scope"), "name"));
}

std::string_view service_of(const TreeNode& node) {
  return node.span != nullptr ? text_in(member(node.span->origin->resource, "service.name")) : "";
}

/// A cached reply repeats an id later, and a gateway repeats it in another service.
bool are_side_by_side(const TreeNode& first, const TreeNode& second) {
  const auto is_above = [](const TreeNode& upper, const TreeNode& lower) {
    return nearest_ancestor(lower, [&](const TreeNode& at) { return &at == &upper; }) != nullptr;
  };
  return second.start < first.end && first.id != second.id &&
         may_be_one_call(first.meaning, second.meaning) &&
         service_of(first) == service_of(second) &&
         first.has_remote_parent() == second.has_remote_parent() &&
         (first.trace_id == second.trace_id || scope_of(first) != scope_of(second)) &&
         !is_above(first, second) && !is_above(second, first);
}

/// Parallel calls may well count the same tokens, but one instrumentation records them all.
bool look_like_one_call(const TreeNode& first, const TreeNode& second) {
  constexpr double least_overlap = 0.8;
  const double shared = milliseconds_since(second.start, std::min(first.end, second.end));
  const double whole = milliseconds_since(first.start, std::max(first.end, second.end));
  const bool has_two_recorders =
      scope_of(first) != scope_of(second) ||
      (scope_of(first).empty() && first.name != second.name && first.parent == second.parent &&
       !first.field("output").is_null() && first.field("output") == second.field("output"));
  return has_two_recorders && shared >= whole * least_overlap;
}

/// The text of a call's answer, or the arguments of its first tool call.
std::string_view answer_of(const TreeNode& call) {
  for (const Json& key : fault_table("answers")) {
    if (const std::string_view text = text_in(call.attribute(text_in(key))); !text.empty()) {
      return text;
    }
  }
  return {};
}

/// A stream often has no usage in one record or in both, so that only the answer ties them.
bool give_one_answer(const TreeNode& first, const TreeNode& second) {
  if ((counts_tokens(first.meaning.usage) && counts_tokens(second.meaning.usage)) ||
      first.trace_id != second.trace_id || !look_like_one_call(first, second)) {
    return false;
  }
  const Json& output = first.field("output");
  return (!answer_of(first).empty() && answer_of(first) == answer_of(second)) ||
         (!output.is_null() && output == second.field("output"));
}

/// A script may give several replies one id.
bool mock_repeated_id(const Evidence& evidence, std::string_view id) {
  std::ptrdiff_t count = 0;
  for (const ActionEvidence& action : evidence.actions) {
    count += std::ranges::count_if(action.traffic.requests, [&](const Exchange& exchange) {
      return exchange.call && exchange.call->response_id == id;
    });
  }
  return count > 1;
}

Offences recorded_side_by_side(const Subjects& subjects) {
  std::vector<const TreeNode*> calls;
  std::ranges::copy_if(subjects.nodes, std::back_inserter(calls),
                       [](const TreeNode* span) { return span->meaning.is_model_call(); });
  if (!std::ranges::is_sorted(calls, {}, &TreeNode::start)) {
    std::ranges::stable_sort(calls, {}, &TreeNode::start);
  }
  Offences offences;
  std::set<const TreeNode*> seen;
  // Each call is compared only with the latest before it that has what twins have in common.
  const auto compare_neighbours = [&](auto key_of, auto are_twins) {
    absl::flat_hash_map<decltype(key_of(no_meaning)), const TreeNode*> latest;
    Timestamp busy_until = 0;
    for (const TreeNode* second : calls) {
      if (second->start >= std::exchange(busy_until, std::max(busy_until, second->end))) {
        latest.clear();
      }
      const TreeNode* first = std::exchange(latest[key_of(second->meaning)], second);
      if (first != nullptr && second->start < first->end && are_twins(*first, *second) &&
          are_side_by_side(*first, *second) && seen.insert(second).second) {
        offences.push_back({second,
                            {"another record of its model call beside it",
                             std::format(", {} with the id {}", first->name, first->id)}});
      }
    }
  };
  compare_neighbours(
      [](const Meaning& call) { return call.response_id; },
      [](const TreeNode& first, const TreeNode&) { return !first.meaning.response_id.empty(); });
  std::erase_if(offences, [&](const Offence& offence) {
    return mock_repeated_id(subjects.evidence, offence.span->meaning.response_id);
  });
  compare_neighbours(
      [](const Meaning& call) { return std::pair(call.usage.input, call.usage.output); },
      [](const TreeNode& first, const TreeNode& second) {
        return counts_tokens(first.meaning.usage) && look_like_one_call(first, second);
      });
  if (!std::ranges::all_of(
          calls, [](const TreeNode* call) { return counts_tokens(call->meaning.usage); })) {
    compare_neighbours([](const Meaning&) { return std::string_view(); }, give_one_answer);
  }
  return offences;
}

constexpr std::array rules_on_duplicates{
    Rule{"genai", "recorded_twice", "one record of each model call",
         "A model call inside another record of it.", recorded_twice},
    Rule{"genai", "recorded_side_by_side", "one record of each model call",
         "A model call beside another record of it.", nullptr, recorded_side_by_side},
};

}  // namespace

std::span<const Rule> duplicate_rules() {
  return rules_on_duplicates;
}

}  // namespace conform::judge
