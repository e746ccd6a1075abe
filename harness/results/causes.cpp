#include "harness/results/causes.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <re2/re2.h>

#include "harness/base/volatile_values.hpp"

namespace conform {
namespace {

using FaultKind = Mismatch::Kind;

std::string if_constant(const std::string& text) {
  static const RE2 constant(R"(true|false|null|absent|present|\{\}|\[\]|"[A-Za-z_]{0,40}")");
  return RE2::FullMatch(text, constant) ? text : "";
}

/// The last two keys that stand together.
std::string field_of(const Path& path) {
  Path keys;
  bool apart = false;
  for (const PathStep& step : path) {
    if (step.form != PathStep::Form::key || step.name.starts_with("call ")) {
      apart = true;
      continue;
    }
    if (std::exchange(apart, false)) {
      keys.clear();
    } else if (keys.size() == 2) {
      keys.erase(keys.begin());
    }
    keys.push_back(step);
  }
  return text_of(keys);
}

bool is_state(const PathStep& step) {
  return step.form == PathStep::Form::key && step.name.ends_with("_state");
}

bool is_about_place(const Mismatch& mismatch) {
  return mismatch.kind <= FaultKind::extra && !mismatch.noun.empty();
}

/// How a finding stands to the others of its case, as a cause or as a result.
enum class Standing : std::uint8_t { raised, unended, missing, orphan, moved, extra, claim, other };

Standing standing_of(const Mismatch& mismatch) {
  if (is_about_place(mismatch)) {
    return mismatch.kind == FaultKind::missing
               ? Standing::missing
               : (mismatch.kind == FaultKind::moved ? Standing::moved : Standing::extra);
  }
  if (mismatch.kind == FaultKind::claim) {
    return Standing::claim;
  }
  static const std::map<std::string, Standing> by_field{
      {"raised", Standing::raised},
      {"command", Standing::raised},
      {"rules/timing/never_ended", Standing::unended},
      {"rules/structure/missing_parent", Standing::orphan}};
  const auto found = mismatch.kind >= FaultKind::rule ? by_field.find(signature_of(mismatch).field)
                                                      : by_field.end();
  return found != by_field.end() ? found->second : Standing::other;
}

bool may_follow(Standing result, Standing cause) {
  switch (result) {
    case Standing::raised:
      return false;
    case Standing::other:
      return cause == Standing::raised;
    case Standing::moved:
    case Standing::extra:
    case Standing::claim:
      return cause < result && cause != Standing::orphan;
    default:
      return cause < result;
  }
}

/// What a case that has no mismatch to go by shares with others.
Signature signature_of_verdict(const CaseResult& result) {
  if (result.discovery) {
    return {.field = result.file};
  }
  if (!result.flaky.empty()) {
    return {.field = "flaky"};
  }
  return {.field = std::string(name_of(result.verdict)),
          .subject = result.category,
          .observed = without_ids(result.message.substr(0, result.message.find('\n')))};
}

struct CauseMember {
  const CaseResult* result;
  const Mismatch* mismatch;
  /// How many causes and findings the case has.
  std::pair<std::size_t, std::size_t> clutter;
};

void add_member(const CaseResult& result, std::map<Signature, std::vector<CauseMember>>& members) {
  std::map<Signature, const Mismatch*> leading;
  if (result.verdict == Verdict::fail && result.flaky.empty() && !result.discovery) {
    const std::vector<bool> symptoms = symptoms_among(result.findings);
    for (std::size_t index = 0; index < symptoms.size(); ++index) {
      if (const auto& [mismatch, excuse] = result.findings[index];
          excuse.empty() && !symptoms[index]) {
        leading.try_emplace(signature_of(mismatch), &mismatch);
      }
    }
  }
  if (leading.empty()) {
    leading[signature_of_verdict(result)] = nullptr;
  }
  for (const auto& [signature, mismatch] : leading) {
    members[signature].push_back({&result, mismatch, {leading.size(), result.findings.size()}});
  }
}

}  // namespace

Signature signature_of(const Mismatch& mismatch) {
  const Path& path = mismatch.path;
  Signature signature{.kind = mismatch.kind};
  const ShortTexts texts = short_texts(mismatch);
  if (mismatch.kind == FaultKind::rule && !path.empty()) {
    // The path of a broken rule ends in the name of a span.
    signature.field = text_of(Path(path.begin(), path.end() - 1));
    return signature;
  }
  const auto entry = is_about_place(mismatch)
                         ? path.rbegin()
                         : std::find_if(path.rbegin(), path.rend(), [](const PathStep& step) {
                             return step.form == PathStep::Form::entry;
                           });
  if (entry != path.rend()) {
    const bool in_langfuse =
        std::ranges::any_of(path, [](const PathStep& step) { return step.name == "observations"; });
    signature.noun = in_langfuse ? "observation" : "span";
    // Engines put their own names in a namespace, and fixtures name their nodes without one.
    signature.subject = entry->name.find('.') != std::string::npos ? entry->name : "";
  }
  if (is_about_place(mismatch)) {
    return signature;
  }
  // The fields and values of a state are all the fixture's own.
  if (mismatch.kind != FaultKind::claim && std::ranges::any_of(path, is_state)) {
    return {.kind = FaultKind::value, .field = "the state"};
  }
  signature.field = field_of(path);
  if (mismatch.kind >= FaultKind::schedule) {
    signature.observed = mismatch.kind == FaultKind::conduct ? texts.observed : "";
  } else {
    signature.expected = if_constant(texts.expected);
    signature.observed = if_constant(texts.observed);
  }
  return signature;
}

std::vector<bool> symptoms_among(std::span<const Finding> findings) {
  std::vector<Standing> standings;
  std::set<Standing> causes;
  for (const auto& [mismatch, excuse] : findings) {
    standings.push_back(standing_of(mismatch));
    if (excuse.empty()) {
      causes.insert(standings.back());
    }
  }
  std::vector<bool> symptoms;
  symptoms.reserve(standings.size());
  for (const Standing standing : standings) {
    symptoms.push_back(
        std::ranges::any_of(causes, [&](Standing cause) { return may_follow(standing, cause); }));
  }
  return symptoms;
}

std::vector<SharedCause> causes_of(std::span<const CaseResult> cases) {
  std::map<Signature, std::vector<CauseMember>> members;
  for (const CaseResult& result : cases) {
    if (!passes_gate(result.verdict) && result.verdict != Verdict::unsupported) {
      add_member(result, members);
    }
  }
  // Faults that always come together are one cause, named after the one that is reported first.
  std::map<std::vector<const CaseResult*>, const Mismatch*> by_cases;
  for (auto& [signature, alike] : members) {
    const auto plainest = std::ranges::min_element(alike, {}, &CauseMember::clutter);
    std::rotate(alike.begin(), plainest, plainest + 1);
    std::vector<const CaseResult*> results;
    std::ranges::transform(alike, std::back_inserter(results), &CauseMember::result);
    const Mismatch*& named = by_cases.try_emplace(results, alike.front().mismatch).first->second;
    named = std::min(named, alike.front().mismatch);
  }
  std::vector<SharedCause> causes;
  causes.reserve(by_cases.size());
  for (const auto& [results, mismatch] : by_cases) {
    causes.push_back({results, mismatch});
  }
  std::ranges::stable_sort(causes, std::greater(),
                           [](const SharedCause& cause) { return cause.cases.size(); });
  return causes;
}

}  // namespace conform
