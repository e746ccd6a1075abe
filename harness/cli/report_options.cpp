#include "harness/cli/report_options.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <format>
#include <iostream>
#include <set>

#include "harness/base/replace_file.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/console.hpp"
#include "reports/github.hpp"
#include "reports/html.hpp"
#include "reports/json.hpp"
#include "reports/junit.hpp"
#include "reports/markdown.hpp"
#include "reports/terminal.hpp"

namespace conform::cli {
namespace {

using Runs = std::span<const RunResults>;

const RunResults& only_run(Runs runs) {
  if (runs.size() != 1) {
    throw std::runtime_error(
        "--junit and --json describe one run; to compare several, use --markdown or --html");
  }
  return runs.front();
}

struct FileReport {
  const char* option;
  const char* help;
  std::string ReportOptions::* file;
  std::string (*text)(Runs);
};

constexpr std::array file_reports{
    FileReport{"--junit", "Write JUnit XML", &ReportOptions::junit,
               [](Runs runs) { return reports::junit_report(only_run(runs)); }},
    FileReport{"--json", "Write the results as JSON, for `conform report`", &ReportOptions::json,
               [](Runs runs) { return reports::json_report(only_run(runs)); }},
    FileReport{"--markdown", "Write a summary that fits a GitHub job", &ReportOptions::markdown,
               reports::markdown_report},
    FileReport{"--html", "Write one page with trees and waterfalls", &ReportOptions::html,
               reports::html_report},
};

/// In `--json fixtures/*.yaml` or `--html results/*.json`, the first input is taken for the report.
void refuse_to_overwrite_input(const FileReport& report, const std::filesystem::path& file) {
  const std::filesystem::path kind = file.extension();
  const bool is_input =
      kind == ".yaml" || kind == ".yml" || (kind == ".json" && report.file != &ReportOptions::json);
  if (is_input && std::filesystem::is_regular_file(file)) {
    throw std::runtime_error(
        std::format("{} would overwrite {}, which looks like an input; give the report's name",
                    report.option, file.string()));
  }
}

}  // namespace

void ReportOptions::declare(std::vector<Option>& options) {
  for (const FileReport& report : file_reports) {
    options.push_back({report.option, "FILE", report.help, &(this->*report.file)});
  }
  options.push_back({"--verbose", "", "Print every case, and each failure in full", &verbose});
}

bool ReportOptions::write_files(Runs runs) const {
  bool all_written = true;
  std::set<std::filesystem::path> written;
  for (const FileReport& report : file_reports) {
    try {
      if (const std::string& file = this->*report.file; !file.empty()) {
        refuse_to_overwrite_input(report, file);
        if (!written.insert(std::filesystem::absolute(file).lexically_normal()).second) {
          throw std::runtime_error(
              std::format("{} names {}, as another report does", report.option, file));
        }
        replace_file(file, report.text(runs));
      }
    } catch (const std::runtime_error& error) {
      complain(error.what());
      all_written = false;
    }
  }
  return all_written;
}

ExitCode ReportOptions::publish(Runs runs) const {
  const bool all_written = write_files(runs);
  print(reports::terminal_report(
      runs, verbose ? reports::Detail::everything : reports::Detail::one_screen));
  if (under_github_actions()) {
    for (const RunResults& results : runs) {
      std::cout << reports::github_annotations(results, environment_variable("GITHUB_WORKSPACE"));
    }
  }
  if (!all_written ||
      std::ranges::all_of(runs, [](const auto& one) { return one.cases.empty(); })) {
    return nothing_judged;
  }
  return std::ranges::all_of(runs, &RunResults::passes_gate) ? gate_passes : gate_fails;
}

}  // namespace conform::cli
