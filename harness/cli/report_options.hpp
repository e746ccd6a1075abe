#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/cli/command.hpp"
#include "harness/cli/report_files.hpp"
#include "harness/results/results.hpp"

namespace conform::cli {

/// The options of every command that gives verdicts.
struct ReportOptions {
  std::string junit;
  std::string json;
  std::string markdown;
  std::string html;
  bool verbose = false;
  bool by_section = false;
  /// One for each run, or none.
  std::vector<std::string> labels;
  /// Set by `report --diff`: two runs are given, and only a regression fails.
  bool difference = false;
  OldReports old_reports;

  void declare(std::vector<Option>& options);

  /// To be called before anything that can fail. Discards the earlier reports in the files that
  /// were asked for, except `inputs`. Throws if a file holds something else, or is named twice.
  void discard_old_files(const std::vector<std::string>& inputs = {});

  /// Writes the files that were asked for, prints the terminal report, and gives the exit code.
  [[nodiscard]] ExitCode publish(std::span<RunResults> runs) const;
  [[nodiscard]] ExitCode publish(RunResults results) const { return publish({&results, 1}); }

  /// Labels the runs and writes the files, for a command that prints a report of its own. Says
  /// whether all were written, having complained of any that was not.
  [[nodiscard]] bool write_files(std::span<RunResults> runs) const;
};

}  // namespace conform::cli
