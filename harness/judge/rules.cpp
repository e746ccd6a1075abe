#include "harness/judge/rules.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <sstream>
#include <unordered_map>

namespace conform::judge {
namespace {

/// A span, with what rules need to know of its place among the others.
struct PlacedSpan {
  const Json* span = nullptr;
  PlacedSpan* parent = nullptr;
  /// An earlier span of the same trace has its id.
  bool repeats_id = false;
  bool on_cycle = false;
  /// The span from which the search for cycles first came here.
  const PlacedSpan* reached_from = nullptr;

  const Json& operator[](std::string_view field) const { return member(*span, field); }
};

/// What was observed, if the span breaks the rule.
using Breach = std::optional<std::string>;

struct Rule {
  std::string_view set;
  std::string_view name;
  std::string_view expected;
  Breach (*test)(const PlacedSpan&);
};

Breach breach_if(bool broken, std::string_view observed) {
  return broken ? Breach(observed) : std::nullopt;
}

/// The Langfuse SDK invents a parent for a span that is to be the root of a given trace.
bool has_parent_elsewhere(const PlacedSpan& span) {
  return span["remote_parent"] == true ||
         member(span["attributes"], "langfuse.internal.as_root") == true;
}

constexpr std::array all_rules{
    Rule{"structure", "missing_parent", "an exported parent",
         [](const PlacedSpan& span) {
           return breach_if(
               span["parent"].is_string() && span.parent == nullptr && !has_parent_elsewhere(span),
               "a parent that was never exported");
         }},
    Rule{"structure", "duplicate_id", "an id of its own",
         [](const PlacedSpan& span) { return breach_if(span.repeats_id, "another span's id"); }},
    Rule{"structure", "cycle", "a path to a root",
         [](const PlacedSpan& span) { return breach_if(span.on_cycle, "itself as an ancestor"); }},
    Rule{"structure", "ends_before_start", "an end at or after its start",
         [](const PlacedSpan& span) {
           return breach_if(span["end"].is_number() && span["end"] < span["start"],
                            "an end before its start");
         }},
};

void mark_cycles(std::vector<PlacedSpan>& spans) {
  for (PlacedSpan& first : spans) {
    PlacedSpan* at = &first;
    for (; at != nullptr && at->reached_from == nullptr; at = at->parent) {
      at->reached_from = &first;
    }
    for (; at != nullptr && at->reached_from == &first && !at->on_cycle; at = at->parent) {
      at->on_cycle = true;
    }
  }
}

/// The items of these lists in every action, since a parent may be in any of them.
std::vector<PlacedSpan> place_spans(const Json& view,
                                    std::initializer_list<std::string_view> lists) {
  std::vector<PlacedSpan> spans;
  for (const Json& action : member(view, "actions")) {
    for (const std::string_view list : lists) {
      for (const Json& span : member(action, list)) {
        spans.push_back({&span});
      }
    }
  }
  const auto key = [](const PlacedSpan& placed, std::string_view id) {
    return text_member(*placed.span, "trace_id") + "/" + text_member(*placed.span, id);
  };
  std::unordered_map<std::string, PlacedSpan*> by_id;
  for (PlacedSpan& span : spans) {
    span.repeats_id = !by_id.emplace(key(span, "id"), &span).second;
  }
  for (PlacedSpan& span : spans) {
    const auto parent = by_id.find(key(span, "parent"));
    span.parent = span["parent"].is_string() && parent != by_id.end() ? parent->second : nullptr;
  }
  mark_cycles(spans);
  return spans;
}

void apply_rule(const Rule& rule, const std::vector<PlacedSpan>& spans, std::string_view noun,
                std::vector<Mismatch>& mismatches) {
  for (const PlacedSpan& span : spans) {
    if (const Breach observed = rule.test(span)) {
      const std::string name = text_member(*span.span, "name");
      mismatches.push_back({.path = std::format("rules/{}/{}/{}", rule.set, rule.name, name),
                            .expected = std::string(rule.expected),
                            .observed = *observed,
                            .message = std::format("the {} {} has {}", noun, name, *observed)});
    }
  }
}

[[noreturn]] void refuse_rule_set(const std::string& name) {
  std::string known = "none";
  std::string_view last;
  for (const Rule& rule : all_rules) {
    known += rule.set == last ? "" : std::format(", {}", rule.set);
    last = rule.set;
  }
  throw std::runtime_error(std::format("there is no rule set `{}`: choose from {}", name, known));
}

}  // namespace

std::vector<std::string> parse_rule_sets(const std::vector<std::string>& words) {
  std::vector<std::string> sets;
  for (const std::string& word : words) {
    std::istringstream names(word);
    for (std::string name; std::getline(names, name, ',');) {
      if (std::ranges::find(all_rules, name, &Rule::set) != all_rules.end()) {
        sets.push_back(name);
      } else if (name != "none") {
        refuse_rule_set(name);
      }
    }
  }
  return sets;
}

std::vector<Mismatch> apply_rules(const std::vector<std::string>& sets, const Json& view) {
  std::vector<Mismatch> mismatches;
  const std::vector<PlacedSpan> spans = place_spans(view, {"spans", "global_spans"});
  const std::vector<PlacedSpan> observations = place_spans(view, {"observations"});
  for (const Rule& rule : all_rules) {
    if (std::ranges::find(sets, rule.set) != sets.end()) {
      apply_rule(rule, spans, "span", mismatches);
      apply_rule(rule, observations, "observation", mismatches);
    }
  }
  return mismatches;
}

}  // namespace conform::judge
