#include "harness/judge/rules/rules.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>
#include <sstream>
#include <tuple>

#include "harness/judge/rules/rule.hpp"

namespace conform::judge {
namespace {

/// A span that breaks a rule.
struct Offence {
  const Json* span = nullptr;
  Mismatch mismatch;
};

std::vector<Rule> all_rules() {
  std::vector<Rule> rules;
  for (const std::span<const Rule> family : {tree_rules(), genai_rules()}) {
    rules.insert(rules.end(), family.begin(), family.end());
  }
  return rules;
}

/// Where the view has the spans that a Langfuse SDK sent, they stand for their observations: they
/// still have their types, and times finer than a millisecond.
std::vector<const PlacedSpan*> subjects_of(const std::vector<PlacedSpan>& spans,
                                           const std::vector<PlacedSpan>& sent_to_langfuse,
                                           const std::vector<PlacedSpan>& observations) {
  std::vector<const PlacedSpan*> subjects;
  subjects.reserve(spans.size() + observations.size());
  std::set<std::string_view> sent_ids;
  for (const PlacedSpan& span : spans) {
    subjects.push_back(&span);
  }
  for (const PlacedSpan& span : sent_to_langfuse) {
    subjects.push_back(&span);
    sent_ids.insert(text_in(span["id"]));
  }
  for (const PlacedSpan& observation : observations) {
    if (!sent_ids.contains(text_in(observation["id"]))) {
      subjects.push_back(&observation);
    }
  }
  return subjects;
}

Offence offence_of(const Rule& rule, const PlacedSpan& span, const Breach& breach) {
  const std::string_view name = text_in(span["name"]);
  const std::string_view noun = span.is_observation ? "observation" : "span";
  return {span.span,
          {.path = {"rules", rule.set, rule.name, {name, PathStep::Form::entry}},
           .expected = std::string(rule.expected),
           .observed = breach.observed,
           .account = std::format("the {} {} has {}{}", noun, name, breach.observed, breach.detail),
           .kind = Mismatch::Kind::rule}};
}

/// The offences against each rule of the sets.
std::vector<std::vector<Offence>> find_offences(const std::vector<std::string>& sets,
                                                const Json& view) {
  std::vector<Rule> rules = all_rules();
  std::erase_if(rules, [&](const Rule& rule) { return std::ranges::count(sets, rule.set) == 0; });
  std::vector<std::vector<Offence>> offences(rules.size());
  const std::vector<PlacedSpan> spans = place_spans(view, {"spans", "global_spans"});
  const std::vector<PlacedSpan> sent_to_langfuse = place_spans(view, {"langfuse_spans"});
  const std::vector<PlacedSpan> observations = place_spans(view, {"observations"});
  for (const PlacedSpan* span : subjects_of(spans, sent_to_langfuse, observations)) {
    for (std::size_t index = 0; index < rules.size(); ++index) {
      if (const std::optional<Breach> breach = rules[index].test(*span)) {
        offences[index].push_back(offence_of(rules[index], *span, *breach));
      }
    }
  }
  return offences;
}

/// One mismatch for them all, which names the earliest.
Mismatch summary_of(const std::vector<const Offence*>& alike) {
  const Offence& first = **std::ranges::min_element(alike, {}, [](const Offence* offence) {
    return std::tie(member(*offence->span, "start"), member(*offence->span, "id"));
  });
  Mismatch mismatch = first.mismatch;
  mismatch.account += std::format(
      " (id {} in trace {}{})", text_member(*first.span, "id"),
      text_member(*first.span, "trace_id"),
      alike.size() > 1 ? std::format(", and {} more of that name", alike.size() - 1) : "");
  return mismatch;
}

[[noreturn]] void refuse_rule_set(const std::string& name) {
  std::string known = "none";
  std::string_view last;
  for (const Rule& rule : all_rules()) {
    known += rule.set == last ? "" : std::format(", {}", rule.set);
    last = rule.set;
  }
  throw std::runtime_error(std::format("there is no rule set `{}`: choose from {}", name, known));
}

}  // namespace

std::vector<std::string> parse_rule_sets(const std::vector<std::string>& words) {
  std::vector<std::string> sets;
  for (const std::string& word : words) {
    std::istringstream names(word + ",");
    for (std::string name; std::getline(names, name, ',');) {
      if (std::ranges::count(all_rules(), name, &Rule::set) > 0) {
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
  for (std::vector<Offence>& offences : find_offences(sets, view)) {
    for (Offence& offence : offences) {
      mismatches.push_back(std::move(offence.mismatch));
    }
  }
  return mismatches;
}

std::vector<Mismatch> summarise_rules(const std::vector<std::string>& sets, const Json& view) {
  std::vector<Mismatch> mismatches;
  for (const std::vector<Offence>& offences : find_offences(sets, view)) {
    std::map<std::pair<std::string_view, std::string_view>, std::vector<const Offence*>> groups;
    for (const Offence& offence : offences) {
      groups[{offence.mismatch.path.back().name, offence.mismatch.observed.words}].push_back(
          &offence);
    }
    for (const auto& [fault, alike] : groups) {
      mismatches.push_back(summary_of(alike));
    }
  }
  return mismatches;
}

}  // namespace conform::judge
