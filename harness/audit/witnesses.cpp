#include "harness/audit/witnesses.hpp"

#include "harness/judge/match/candidate_groups.hpp"
#include "harness/judge/match/predicates.hpp"

namespace conform::audit {

using judge::Pattern;

Witnesses::Witnesses(const judge::PreparedCase& prepared, const Json& view)
    : expectations_(prepared.expectations),
      observed_(prepared, view),
      matcher_(*expectations_, observed_) {
  try {
    for (const judge::Assertion& assertion : expectations_->assertions) {
      add_member(assertion.pattern, observed_.enter(assertion.actions));
    }
  } catch (const judge::SearchLimit&) {
    // The witnesses that were found still hold, and the other values are judged in full.
    matcher_.renew_budget();
  }
}

bool Witnesses::refute(const fixture::Node& node, const Json& literal) {
  const auto found = witnesses_.find(&node);
  if (found == witnesses_.end()) {
    return false;
  }
  const auto [written, value] = found->second;
  return !matcher_.holds({.value = literal, .typed = written->typed}, {value});
}

bool Witnesses::refute_absence(const fixture::Node& node) {
  const auto found = witnesses_.find(&node);
  if (found == witnesses_.end() || spec::match_of(node) != spec::Match::absent) {
    return false;
  }
  const auto [written, value] = found->second;
  Json damaged = value != nullptr && value->is_object() ? *value : Json::object();
  for (const fixture::Node& key : node.children) {
    if (key.is_text()) {
      damaged[key.scalar.get<std::string>()] = "~";
    }
  }
  return !matcher_.holds(*written, {&damaged});
}

/// What a query or a reader finds may depend on the written value, unless it is a tree or a state.
void Witnesses::add_member(const Pattern& pattern, const Json& enclosing) {
  if (pattern.source.claim == nullptr &&
      (pattern.source.reader == nullptr || !pattern.tree.empty() || pattern.as_record)) {
    add(pattern, observed_.read(pattern, enclosing).value);
  }
}

void Witnesses::add(const Pattern& pattern, const Json* value) {
  using Kind = Pattern::Kind;
  const bool is_empty_list =
      pattern.parts.empty() && (pattern.kind == Kind::ordered || pattern.kind == Kind::unordered);
  if (is_empty_list || pattern.kind == Kind::equal || pattern.kind == Kind::token ||
      (pattern.kind == Kind::check && pattern.node->is_text() &&
       judge::format_pattern(*pattern.node))) {
    witnesses_.try_emplace(pattern.node, &pattern, value);
  } else if (pattern.kind == Kind::mapping) {
    for (const Pattern& part : judge::applicable(pattern, *value).parts) {
      if (!pattern.tree.empty() && spec::match_of(*part.node) == spec::Match::absent &&
          !part.source.path.empty()) {
        witnesses_.try_emplace(part.node, &part, observed_.read(part, *value).value);
      } else {
        add_member(part, *value);
      }
    }
  } else if (pattern.kind == Kind::ordered) {
    auto item = value->begin();
    for (const Pattern* entry : judge::expanded(pattern)) {
      add(*entry, &*item++);
    }
  } else if (pattern.kind == Kind::unordered) {
    add_unordered(pattern, *value);
  }
}

/// Every item of a complete list needs an entry, so one that suits a single entry is its witness.
void Witnesses::add_unordered(const Pattern& list, const Json& items) {
  const judge::PairingProblem problem = judge::candidate_groups(list, {&items}, observed_);
  std::vector<std::pair<const Pattern*, std::size_t>> suitors(items.size());
  for (std::size_t entry = 0; entry < list.parts.size(); ++entry) {
    for (const std::size_t item : problem.groups[problem.entries[entry].group]) {
      auto& [suitor, count] = suitors[item];
      if (count < 2 && matcher_.holds(list.parts[entry], {&items[item]})) {
        suitor = &list.parts[entry];
        ++count;
      }
    }
  }
  for (std::size_t item = 0; item < items.size(); ++item) {
    if (suitors[item].second == 1) {
      add(*suitors[item].first, &items[item]);
    }
  }
}

}  // namespace conform::audit
