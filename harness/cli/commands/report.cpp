#include <filesystem>
#include <memory>
#include <optional>
#include <set>

#include "harness/base/replace_file.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/report_options.hpp"
#include "harness/results/merge.hpp"
#include "reports/json.hpp"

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
  return chosen.reports.publish(merge_shards(std::move(stored)));
}

}  // namespace

Command report_command() {
  const auto chosen = std::make_shared<MergeOptions>();
  std::vector<Option> options{
      {"results", "RESULTS.json", "Every shard of a run, or runs to compare", &chosen->files}};
  chosen->reports.declare(options);
  return {options, [chosen] { return report_stored_runs(*chosen); }};
}

}  // namespace conform::cli
