#include "harness/judge/rules/rules.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <set>
#include <tuple>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_join.h>

#include "harness/base/text.hpp"
#include "harness/judge/rules/rule.hpp"
#include "harness/judge/rules/wire_rules.hpp"

namespace conform::judge {
namespace {

/// The spans that a Langfuse SDK sent stand for their observations: they still have their types,
/// and times finer than a millisecond.
std::array<Subjects, 3> subjects_of(const EvidenceTrees& trees) {
  const auto& [evidence, spans, sent_to_langfuse, observations] = trees;
  std::array<Subjects, 3> subjects{{{{}, evidence}, {{}, evidence}, {{}, evidence}}};
  absl::flat_hash_set<std::pair<std::string_view, std::string_view>> sent;
  subjects[0].nodes.reserve(spans.nodes().size());
  for (const TreeNode& span : spans.nodes()) {
    subjects[0].nodes.push_back(&span);
  }
  for (const TreeNode& span : sent_to_langfuse.nodes()) {
    subjects[1].nodes.push_back(&span);
    sent.emplace(span.trace_id, span.id);
  }
  for (const TreeNode& observation : observations.nodes()) {
    if (!sent.contains(std::pair(observation.trace_id, observation.id))) {
      subjects[2].nodes.push_back(&observation);
    }
  }
  return subjects;
}

/// Adds to each rule's offences. Each span is visited once, while it is in the processor's cache.
void find_offences(std::span<const Rule> rules, const Subjects& subjects,
                   std::vector<Offences>& offences) {
  for (const TreeNode* span : subjects.nodes) {
    for (std::size_t index = 0; index < rules.size(); ++index) {
      if (auto breach = rules[index].test != nullptr ? rules[index].test(*span) : std::nullopt) {
        offences[index].push_back({span, std::move(*breach)});
      }
    }
  }
  for (std::size_t index = 0; index < rules.size() && !subjects.nodes.empty(); ++index) {
    if (rules[index].compare != nullptr) {
      std::ranges::move(rules[index].compare(subjects), std::back_inserter(offences[index]));
    }
  }
}

/// A tool is told from others of its name by its tool, and any span by its nearest ancestors.
std::string whereabouts(const TreeNode& span) {
  const std::string_view tool = span.meaning.tool;
  std::string text =
      span.name.find(tool) == std::string_view::npos ? std::format("the tool {}, ", tool) : "";
  if (const TreeNode* parent = span.on_cycle ? nullptr : span.parent) {
    text += std::format("under {}{}{}, ", parent->parent != nullptr ? parent->parent->name : "",
                        parent->parent != nullptr ? "/" : "", parent->name);
  }
  return std::format("{}id {} in trace {}{}{}", text, span.id, span.trace_id,
                     span.source().empty() ? "" : " of ", span.source());
}

/// One sentence for all the orphans of one parent, so that a report can say it once.
std::string orphans_account(const Offences& orphans, std::size_t other_parents) {
  constexpr std::size_t most_named = 5;
  std::set<std::string_view> names;
  for (const Offence& orphan : std::span(orphans).first(std::min(most_named, orphans.size()))) {
    names.insert(orphan.span->name);
  }
  const auto& [first, breach] = orphans.front();
  return std::format(
      "{} ({}{}) have {}, {} in trace {}{}{}{}{}",
      counted(orphans.size(), first->span != nullptr ? "span" : "observation"),
      absl::StrJoin(names, ", "), orphans.size() > most_named ? ", …" : "", breach.observed,
      first->parent_id, first->trace_id, first->source().empty() ? "" : " of ", first->source(),
      breach.detail,
      other_parents > 0
          ? "; " + counted(other_parents, "other parent is", "other parents are") + " missing too"
          : "");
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

void add_summaries(const Rule& rule, const Offences& offences, std::vector<Mismatch>& mismatches) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const Offence*>> groups;
  std::map<std::pair<std::string_view, std::string_view>, Offences> orphans;
  for (const Offence& offence : offences) {
    groups[{offence.span->name, offence.breach.observed}].push_back(&offence);
    if (rule.name == "missing_parent") {
      orphans[{offence.span->trace_id, offence.span->parent_id}].push_back(offence);
    }
  }
  const auto first_added = std::ssize(mismatches);
  for (const auto& [fault, alike] : groups) {
    const Offence& first = **std::ranges::min_element(alike, {}, [](const Offence* offence) {
      return std::tie(offence->span->start, offence->span->id);
    });
    Mismatch& mismatch = mismatches.emplace_back(mismatch_of(rule, first));
    const auto siblings = orphans.find({first.span->trace_id, first.span->parent_id});
    if (siblings != orphans.end() && siblings->second.size() > 1) {
      mismatch.account = orphans_account(siblings->second, orphans.size() - 1);
      continue;
    }
    mismatch.account += std::format(
        " ({}{}{})", whereabouts(*first.span),
        siblings != orphans.end() ? std::format(", with the parent {}", first.span->parent_id) : "",
        alike.size() > 1 ? std::format(", and {} more of that name", alike.size() - 1) : "");
  }
  if (!orphans.empty()) {
    std::ranges::stable_sort(mismatches.begin() + first_added, mismatches.end(), {},
                             &Mismatch::account);
  }
}

}  // namespace

std::vector<Mismatch> apply_rules(const std::vector<std::string>& choice,
                                  const EvidenceTrees& trees, Breaches form) {
  std::vector<Rule> rules;
  std::ranges::copy_if(all_rules(), std::back_inserter(rules),
                       [&](const Rule& rule) { return is_chosen(choice, rule.set, rule.name); });
  std::vector<Offences> offences(rules.size());
  for (const Subjects& subjects : subjects_of(trees)) {
    find_offences(rules, subjects, offences);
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
  std::ranges::move(apply_wire_rules(rules, trees.evidence, form), std::back_inserter(mismatches));
  for (Mismatch& mismatch : mismatches) {
    rewrite_texts(mismatch, without_credentials);
  }
  return mismatches;
}

}  // namespace conform::judge
