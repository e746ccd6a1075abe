#include <filesystem>
#include <memory>
#include <optional>
#include <set>

#include "harness/base/replace_file.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/report_options.hpp"
#include "harness/results/merge.hpp"
#include "reports/json.hpp"
#include "reports/matrix.hpp"

namespace conform::cli {
namespace {

struct MergeOptions {
  std::vector<std::string> files;
  ReportOptions reports;
};

std::optional<RunResults> results_in(const std::string& file) {
  try {
    return is_stream(file) ? std::nullopt : std::optional(reports::read_json_report(file));
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

/// In `conform report --html results/*.json`, the first input is taken for the report's name. Of
/// results files, this command writes only whole runs, and only with `--json`.
void refuse_to_replace_input(const ReportOptions& chosen) {
  for (const std::string* file : {&chosen.junit, &chosen.json, &chosen.markdown, &chosen.html}) {
    if (const auto results = results_in(*file);
        results && (results->shard || file != &chosen.json)) {
      throw std::runtime_error(*file + " holds results to report on; give the report another name");
    }
  }
}

/// No regression is found in what a run did not reach, and that must not pass for none.
void require_comparable(const std::vector<RunResults>& runs) {
  if (runs.size() != 2) {
    throw std::runtime_error("--diff takes two runs, the older first: `--diff OLD.json NEW.json`");
  }
  if (runs.back().interrupted || runs.back().judged_nothing()) {
    throw std::runtime_error(
        "--diff needs a whole run as the newer one; this one was cut short or judged nothing");
  }
  if (reports::matrix_of(runs).count(Change::added) == runs.back().cases.size()) {
    throw std::runtime_error(
        "--diff needs runs of the same fixtures; these have no case in common");
  }
}

ExitCode report_stored_runs(MergeOptions& chosen) {
  if (chosen.files.empty()) {
    throw std::runtime_error("name one or more files that `--json` wrote");
  }
  refuse_to_replace_input(chosen.reports);
  chosen.reports.discard_old_files(chosen.files);
  std::vector<StoredRun> stored;
  std::set<std::filesystem::path> seen;
  for (const std::string& file : chosen.files) {
    stored.push_back({file, reports::read_json_report(file)});
    if (!seen.insert(std::filesystem::weakly_canonical(file)).second) {
      throw std::runtime_error(file + " is repeated: name each file once");
    }
  }
  std::vector<RunResults> runs = merge_shards(std::move(stored));
  if (chosen.reports.difference) {
    require_comparable(runs);
  }
  return chosen.reports.publish(runs);
}

}  // namespace

Command report_command() {
  const auto chosen = std::make_shared<MergeOptions>();
  std::vector<Option> options{
      {"results", "RESULTS.json", "Every shard of a run, or runs to compare", &chosen->files},
      {"--diff", "", "List what changed between two runs, and fail only on a regression",
       &chosen->reports.difference}};
  chosen->reports.declare(options);
  return {options, [chosen] { return report_stored_runs(*chosen); }};
}

}  // namespace conform::cli
