#include "harness/baseline/engine_wide.hpp"

#include <algorithm>
#include <map>

#include "harness/fixture/case.hpp"
#include "harness/results/causes.hpp"

namespace conform {
namespace {

/// In fewer files, a fault may well depend on what they have in common.
constexpr std::size_t fewest_files = 5;

/// The findings with one path and the same values.
struct Candidate {
  Json excuse;
  Json expected;
  std::set<std::string> files;
  std::set<const Finding*> findings;
  /// Its path was found in a fixture, so it would also be found where it holds.
  bool is_written = false;
  bool holds_somewhere = false;
};

/// By path, and then by the excuse as text.
using Candidates = std::map<std::string, std::map<std::string, Candidate>>;

void add_candidate(const CaseResult& result, std::size_t index, Candidates& candidates) {
  const Mismatch& mismatch = result.findings[index].mismatch;
  if (mismatch.kind != Mismatch::Kind::value || mismatch.expected.form != Side::Form::value) {
    return;
  }
  const Json pinned = excuse_for(result.findings, index);
  const Json excuse = {{"path", pinned["path"]},
                       {"expected", pin_for(whole_texts(mismatch).expected)},
                       {"observed", pinned["observed"]}};
  Candidate& candidate = candidates[text_of(mismatch.path)][json_text(excuse)];
  candidate.excuse = excuse;
  candidate.expected = mismatch.expected.value;
  // That fixtures write it at one index of a list is chance, and shows nothing of the other items.
  if (std::ranges::count(mismatch.path, PathStep::Form::item, &PathStep::form) == 0) {
    candidate.files.insert(result.file);
  }
  candidate.findings.insert(&result.findings[index]);
}

/// Notes, for each place below `node` that writes a candidate's assertion, whether it held there.
/// `path` is what a mismatch at the node would have.
void look_below(const fixture::Node& node, const Path& path, const CaseResult& result,
                Candidates& candidates) {
  const auto fails_at = [&](const fixture::Node& place) {
    return std::ranges::any_of(result.findings, [&](const Finding& finding) {
      return finding.mismatch.position == place.position;
    });
  };
  if (const auto here = candidates.find(text_of(path)); here != candidates.end()) {
    for (auto& [key, candidate] : here->second) {
      if (node.peek_json() == candidate.expected) {
        (fails_at(node) ? candidate.is_written : candidate.holds_somewhere) = true;
      }
    }
  }
  const bool lists_entries = node.is_list() && (node.key == "span_tree" || node.key == "children" ||
                                                node.key == "observations");
  std::map<std::string, int> uses;
  for (const fixture::Node& child : node.children) {
    Path inner = path;
    if (const fixture::Node* name = lists_entries ? child.peek("name") : nullptr;
        name != nullptr && name->is_text()) {
      inner.emplace_back(name->text(), PathStep::Form::entry, ++uses[name->text()]);
    } else if (node.is_list()) {
      inner.emplace_back(std::to_string(&child - node.children.data()), PathStep::Form::item);
    } else if (child.key != "expected" && child.key != "children") {
      inner.emplace_back(child.key);
    }
    look_below(child, inner, result, candidates);
  }
}

void look_in_fixtures(std::span<const CaseResult> results, Candidates& candidates) {
  std::map<std::string, std::map<std::string, const CaseResult*>> judged;
  for (const CaseResult& result : results) {
    if (result.verdict_without_baseline <= Verdict::fail) {
      judged[result.file][result.name] = &result;
    }
  }
  for (auto& [file, by_name] : judged) {
    for (const fixture::Case& written : fixture::load_cases(file)) {
      if (const CaseResult* result = by_name[written.name]) {
        look_below(written.source, {}, *result, candidates);
      }
    }
  }
}

}  // namespace

std::vector<EngineWideFault> engine_wide_faults(std::span<const CaseResult> results,
                                                const Baseline& baseline) {
  Candidates candidates;
  for (const CaseResult& result : results) {
    const Assessment assessment = baseline.assess(result);
    for (std::size_t index = 0; index < result.findings.size() && result.flaky.empty(); ++index) {
      if (assessment.excusers[index].entry == nullptr) {
        add_candidate(result, index, candidates);
      }
    }
  }
  if (!candidates.empty()) {
    look_in_fixtures(results, candidates);
  }
  // One cause may have several paths, as when a case has several traces.
  std::map<std::pair<Signature, std::string>, std::pair<EngineWideFault, std::set<std::string>>>
      causes;
  for (auto& [path, alike] : candidates) {
    for (auto& [key, candidate] : alike) {
      if (candidate.is_written && !candidate.holds_somewhere) {
        const Json values = {candidate.excuse["expected"], candidate.excuse["observed"]};
        auto& [fault, files] =
            causes[{signature_of((*candidate.findings.begin())->mismatch), json_text(values)}];
        fault.excuses.push_back(candidate.excuse);
        fault.findings.merge(candidate.findings);
        files.merge(candidate.files);
      }
    }
  }
  std::vector<EngineWideFault> faults;
  for (auto& [key, cause] : causes) {
    if (cause.second.size() >= fewest_files) {
      faults.push_back(std::move(cause.first));
    }
  }
  return faults;
}

}  // namespace conform
