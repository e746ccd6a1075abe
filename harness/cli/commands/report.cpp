#include <filesystem>
#include <memory>
#include <set>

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

ExitCode report_stored_runs(const MergeOptions& chosen) {
  if (chosen.files.empty()) {
    throw std::runtime_error("name one or more files that `--json` wrote");
  }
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
