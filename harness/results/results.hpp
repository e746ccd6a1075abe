#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/fixture/case.hpp"
#include "harness/results/judgement.hpp"
#include "harness/results/shard.hpp"
#include "harness/results/timeline.hpp"

namespace conform {

enum class Verdict : std::uint8_t { pass, fail, error, unsupported, skipped, known, stale };

/// In the order of the enumerators.
inline constexpr std::array<std::string_view, 7> verdict_names{
    "pass", "fail", "error", "unsupported", "skipped", "known", "stale"};

std::string_view name_of(Verdict verdict);
bool passes_gate(Verdict verdict);

/// `<suite>.<file stem>/<case>`.
inline std::string case_id(const std::string& fixture_name, const std::string& case_name) {
  return fixture_name + "/" + case_name;
}

struct Finding {
  Mismatch mismatch;
  /// The reason of the baseline entry that excuses it, or empty.
  std::string excuse;
};

/// What `explore` says of a fixture that it wrote.
struct Discovered {
  std::string cause;
  /// Where the spec fixes what was violated.
  std::string clause;
  std::string seed;
  /// The file's text.
  std::string fixture;
};

struct CaseResult {
  std::string suite;
  std::string stem;
  std::string name;
  /// As it was named on the command line. It tells apart files of one suite and stem.
  std::string file;
  /// Where the case starts, or where its fixture is wrong.
  fixture::Position position;

  Verdict verdict = Verdict::error;
  Verdict verdict_without_baseline = Verdict::error;
  /// For an error or an unsupported case, such as `fixture_schema_invalid` or `adapter_crash`.
  std::string category;
  /// Why the case was not judged.
  std::string message;
  /// What the baseline has to say: the reasons that excuse the case, or which entry is stale.
  std::vector<std::string> baseline_notes;
  /// How the verdict varied over repeated runs, as in "3 pass, 2 fail". Empty if it did not.
  std::string flaky;

  /// The keys that `conform` does not know, for `fixture_directive_unknown`.
  std::vector<std::string> unknown_keys;
  std::vector<std::string> features;
  std::vector<std::string> missing_features;

  std::vector<Finding> findings;
  std::vector<TreeDrawing> trees;
  std::size_t assertions = 0;
  ClaimCounts claims;

  Timeline spans;
  Timeline observations;
  std::string standard_error;
  double seconds = 0;
  /// A shell command that runs this case alone.
  std::string rerun;

  /// Where the engine raised, in a case that fails. The origin is last.
  std::string stack;
  /// The `.md` beside the fixture, and the sections of the spec that the case cites.
  std::string companion;
  std::vector<std::string> sections;
  /// Of the case's text, as `case_digest` gives it. Empty if it is not known.
  std::string digest;
  std::optional<Discovered> discovery;

  /// `<suite>.<file stem>`, as JUnit and baselines have it.
  [[nodiscard]] std::string fixture_name() const { return suite + "." + stem; }
  [[nodiscard]] std::string id() const { return case_id(fixture_name(), name); }

  /// Sets the verdict that the case earned by itself.
  void conclude(Verdict earned, std::string_view its_category = {}, std::string why = {});
  /// Takes the findings, and passes or fails the case by them.
  void conclude(Judgement judgement);
  void conclude(const fixture::Error& error);
};

/// Passes every text that came from the engine or the command line through `rewrite`.
void rewrite_texts(CaseResult& result, const std::function<std::string(std::string)>& rewrite);

/// A digest that the case's layout, comments and description do not change.
std::string case_digest(const fixture::Case& fixture_case);

/// A result that names the case and has no verdict yet.
CaseResult result_for(const fixture::Case& fixture_case);

/// What one run, or all the shards of one, found out about one engine.
struct RunResults {
  std::string engine_name;
  std::string engine_version;
  /// The adapter's command line, or empty where there is none.
  std::string adapter;
  std::optional<Shard> shard;
  /// For a shard: the options that decide verdicts, which the shards of one run share.
  std::string options;
  /// A digest of the cases selected before sharding, which the shards of one run share.
  std::string selection;
  /// A signal or `--fail-fast` stopped the run, so cases are missing.
  bool interrupted = false;
  double seconds = 0;
  /// Remarks about the run as a whole.
  std::vector<std::string> notes;
  std::vector<CaseResult> cases;
  /// The user's name for the run, or empty.
  std::string label;

  [[nodiscard]] std::string engine() const;
  /// The engine, after the label if there is one.
  [[nodiscard]] std::string title() const;
  /// There is no case, or every one was skipped.
  [[nodiscard]] bool judged_nothing() const;
  [[nodiscard]] bool passes_gate() const;
};

/// Orders the cases by file and line, whatever order they finished in.
void sort_cases(std::vector<CaseResult>& cases);

struct VerdictCounts {
  std::array<std::size_t, verdict_names.size()> counts{};

  void add(Verdict verdict) { ++counts.at(static_cast<std::size_t>(verdict)); }
  [[nodiscard]] std::size_t of(Verdict verdict) const {
    return counts.at(static_cast<std::size_t>(verdict));
  }
  [[nodiscard]] std::size_t total() const;
  /// How many fail the gate.
  [[nodiscard]] std::size_t failing() const;
  /// The counts that are not zero, as in "12 pass, 1 fail".
  [[nodiscard]] std::string text() const;
};

VerdictCounts count_verdicts(std::span<const CaseResult> cases);

struct MissingFeature {
  std::string name;
  /// Cases that lack nothing else.
  std::size_t unlocks = 0;
  std::size_t needed_by = 0;
};

/// The features that the adapter lacks, the one that would unlock most cases first.
std::vector<MissingFeature> rank_missing_features(std::span<const CaseResult> cases);

}  // namespace conform
