#include "harness/results/results.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <numeric>
#include <tuple>

#include "harness/base/hash.hpp"
#include "harness/base/text.hpp"
#include "harness/results/causes.hpp"

namespace conform {

std::string_view name_of(Verdict verdict) {
  return verdict_names.at(static_cast<std::size_t>(verdict));
}

bool passes_gate(Verdict verdict) {
  return verdict == Verdict::pass || verdict == Verdict::skipped || verdict == Verdict::known;
}

void CaseResult::conclude(Verdict earned, std::string_view its_category, std::string why) {
  verdict = earned;
  verdict_without_baseline = earned;
  category = its_category;
  message = std::move(why);
}

void CaseResult::conclude(Judgement judgement) {
  // In the fixture's order, where a tree comes before the claims that restate it.
  std::ranges::stable_sort(judgement.mismatches, {},
                           [](const Mismatch& mismatch) { return mismatch.position.line; });
  for (Mismatch& mismatch : judgement.mismatches) {
    findings.push_back({std::move(mismatch)});
  }
  const std::vector<bool> symptoms = symptoms_among(findings);
  std::vector<Finding> causes_first;
  for (const bool symptom : {false, true}) {
    for (std::size_t index = 0; index < findings.size(); ++index) {
      if (symptoms[index] == symptom) {
        causes_first.push_back(std::move(findings[index]));
      }
    }
  }
  findings = std::move(causes_first);
  trees = std::move(judgement.trees);
  assertions = judgement.assertions;
  claims = judgement.claims;
  conclude(findings.empty() ? Verdict::pass : Verdict::fail);
}

void CaseResult::conclude(const fixture::Error& error) {
  position = error.position;
  unknown_keys = error.directives;
  conclude(Verdict::error, error.category, error.what());
}

void rewrite_texts(CaseResult& result, const std::function<std::string(std::string)>& rewrite) {
  const auto change = [&](auto&... texts) { ((texts = rewrite(std::move(texts))), ...); };
  change(result.message, result.rerun, result.standard_error, result.stack);
  for (Finding& finding : result.findings) {
    rewrite_texts(finding.mismatch, rewrite);
  }
  for (TreeDrawing& tree : result.trees) {
    std::ranges::for_each(tree.lines, [&](TreeLine& line) { change(line.label, line.written); });
  }
  rewrite_texts(result.spans, rewrite);
  rewrite_texts(result.observations, rewrite);
}

std::string case_digest(const fixture::Case& fixture_case) {
  Json source = fixture_case.source.peek_json();
  source.erase("description");
  const std::string text = json_text(source) + json_text(fixture_case.declarations.peek_json());
  return std::format("{:016x}", stable_hash(text));
}

CaseResult result_for(const fixture::Case& fixture_case) {
  return {.suite = fixture_case.suite,
          .stem = fixture_case.stem,
          .name = fixture_case.name,
          .file = fixture_case.path.string(),
          .position = fixture_case.source.position};
}

std::string RunResults::engine() const {
  return engine_version.empty() ? engine_name : engine_name + " " + engine_version;
}

std::string RunResults::title() const {
  return label.empty() ? engine() : std::format("{} ({})", label, engine());
}

bool RunResults::judged_nothing() const {
  return count_verdicts(cases).of(Verdict::skipped) == cases.size();
}

bool RunResults::passes_gate() const {
  return !interrupted && !judged_nothing() && count_verdicts(cases).failing() == 0;
}

void sort_cases(std::vector<CaseResult>& cases) {
  std::ranges::sort(cases, [](const CaseResult& left, const CaseResult& right) {
    return std::tie(left.file, left.position.line, left.name) <
           std::tie(right.file, right.position.line, right.name);
  });
}

std::size_t VerdictCounts::total() const {
  return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
}

std::size_t VerdictCounts::failing() const {
  std::size_t sum = 0;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    sum += passes_gate(static_cast<Verdict>(index)) ? 0 : counts.at(index);
  }
  return sum;
}

std::string VerdictCounts::text() const {
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    if (counts.at(index) > 0) {
      parts.push_back(std::format("{} {}", counts.at(index), verdict_names.at(index)));
    }
  }
  return join(parts, ", ");
}

VerdictCounts count_verdicts(std::span<const CaseResult> cases) {
  VerdictCounts counts;
  for (const CaseResult& result : cases) {
    counts.add(result.verdict);
  }
  return counts;
}

std::vector<MissingFeature> rank_missing_features(std::span<const CaseResult> cases) {
  std::map<std::string, MissingFeature> by_name;
  for (const CaseResult& result : cases) {
    for (const std::string& name : result.missing_features) {
      MissingFeature& feature = by_name[name];
      feature.name = name;
      feature.needed_by += 1;
      feature.unlocks += result.missing_features.size() == 1 ? 1 : 0;
    }
  }
  std::vector<MissingFeature> ranking;
  ranking.reserve(by_name.size());
  for (const auto& [name, feature] : by_name) {
    ranking.push_back(feature);
  }
  std::ranges::sort(ranking, [](const MissingFeature& left, const MissingFeature& right) {
    return std::tie(right.unlocks, right.needed_by, left.name) <
           std::tie(left.unlocks, left.needed_by, right.name);
  });
  return ranking;
}

}  // namespace conform
