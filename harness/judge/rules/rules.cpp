#include "harness/judge/rules/rules.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>
#include <sstream>
#include <tuple>

#include "harness/judge/rules/rule.hpp"
#include "harness/judge/rules/wire_rules.hpp"

namespace conform::judge {
namespace {

/// A span that breaks a rule.
struct Offence {
  const TreeNode* span = nullptr;
  Breach breach;
};

std::vector<Rule> all_rules() {
  std::vector<Rule> rules;
  for (const std::span<const Rule> family : {tree_rules(), genai_rules()}) {
    rules.insert(rules.end(), family.begin(), family.end());
  }
  std::ranges::copy(wire_rules(), std::back_inserter(rules));
  return rules;
}

/// The spans that a Langfuse SDK sent stand for their observations: they still have their types,
/// and times finer than a millisecond.
std::vector<const TreeNode*> subjects_of(const TraceTree& spans, const TraceTree& sent_to_langfuse,
                                         const TraceTree& observations) {
  std::vector<const TreeNode*> subjects;
  subjects.reserve(spans.nodes().size() + observations.nodes().size());
  std::set<std::pair<std::string_view, std::string_view>> sent;
  for (const TreeNode& span : spans.nodes()) {
    subjects.push_back(&span);
  }
  for (const TreeNode& span : sent_to_langfuse.nodes()) {
    subjects.push_back(&span);
    sent.emplace(span.trace_id, span.id);
  }
  for (const TreeNode& observation : observations.nodes()) {
    if (!sent.contains({observation.trace_id, observation.id})) {
      subjects.push_back(&observation);
    }
  }
  return subjects;
}

Mismatch mismatch_of(const Rule& rule, const Offence& offence) {
  const auto& [span, breach] = offence;
  return {
      .path = {"rules", rule.set, rule.name, {span->name, PathStep::Form::entry}},
      .expected = std::string(rule.expected),
      .observed = breach.observed,
      .account = std::format("the {} {} has {}{}", span->span != nullptr ? "span" : "observation",
                             span->name, breach.observed, breach.detail),
      .kind = Mismatch::Kind::rule,
      .source = std::string(span->source())};
}

void add_summaries(const Rule& rule, const std::vector<Offence>& offences,
                   std::vector<Mismatch>& mismatches) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const Offence*>> groups;
  for (const Offence& offence : offences) {
    groups[{offence.span->name, offence.breach.observed}].push_back(&offence);
  }
  for (const auto& [fault, alike] : groups) {
    const Offence& first = **std::ranges::min_element(alike, {}, [](const Offence* offence) {
      return std::tie(offence->span->start, offence->span->id);
    });
    mismatches.emplace_back(mismatch_of(rule, first)).account += std::format(
        " (id {} in trace {}{}{}{})", first.span->id, first.span->trace_id,
        first.span->source().empty() ? "" : " of ", first.span->source(),
        alike.size() > 1 ? std::format(", and {} more of that name", alike.size() - 1) : "");
  }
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

std::vector<Mismatch> apply_rules(const std::vector<std::string>& sets, const Evidence& evidence,
                                  Breaches form) {
  std::vector<Rule> rules = all_rules();
  std::erase_if(rules, [&](const Rule& rule) { return std::ranges::count(sets, rule.set) == 0; });
  std::vector<Mismatch> of_calls = apply_wire_rules(rules, evidence, form);
  std::erase_if(rules, [](const Rule& rule) { return rule.test == nullptr; });
  const TraceTree spans =
      span_tree(evidence.actions, {&Telemetry::spans, &Telemetry::global_spans});
  const TraceTree sent_to_langfuse = span_tree(evidence.actions, {&Telemetry::langfuse_spans});
  const TraceTree observations = observation_tree(evidence.actions);
  std::vector<std::vector<Offence>> offences(rules.size());
  for (const TreeNode* span : subjects_of(spans, sent_to_langfuse, observations)) {
    for (std::size_t index = 0; index < rules.size(); ++index) {
      if (std::optional<Breach> breach = rules[index].test(*span)) {
        offences[index].push_back({span, std::move(*breach)});
      }
    }
  }
  std::vector<Mismatch> mismatches;
  for (std::size_t index = 0; index < rules.size(); ++index) {
    if (form == Breaches::summarised) {
      add_summaries(rules[index], offences[index], mismatches);
      continue;
    }
    for (const Offence& offence : offences[index]) {
      mismatches.push_back(mismatch_of(rules[index], offence));
    }
  }
  std::ranges::move(of_calls, std::back_inserter(mismatches));
  return mismatches;
}

}  // namespace conform::judge
