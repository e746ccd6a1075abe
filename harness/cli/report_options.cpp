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
#include "reports/cause_list.hpp"
#include "reports/github.hpp"
#include "reports/html.hpp"
#include "reports/json.hpp"
#include "reports/junit.hpp"
#include "reports/markdown.hpp"
#include "reports/matrix.hpp"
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

}  // namespace

void ReportOptions::declare(std::vector<Option>& options) {
  for (const FileReport& report : file_reports) {
    options.push_back({report.option, "FILE", report.help, &(this->*report.file)});
  }
  options.push_back({"--verbose", "", "Print every case, and each failure in full", &verbose});
  options.push_back({"--by-section", "", "Count verdicts by section of the spec", &by_section});
  options.push_back({"--label", "NAME", "A name for the run; give one for each run", &labels});
}

void ReportOptions::discard_old_files(const std::vector<std::string>& inputs) {
  std::vector<std::string> refusals;
  std::set<std::filesystem::path> named;
  for (const FileReport& report : file_reports) {
    const std::string& file = this->*report.file;
    if (file.empty() || is_stream(file)) {
      continue;
    }
    const auto is_this_file = [&](const std::string& input) {
      std::error_code absent;
      return std::filesystem::equivalent(file, input, absent);
    };
    try {
      if (!named.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(file)))
               .second) {
        refusals.push_back(std::format("{} names {}, as another report does", report.option, file));
      } else if (std::ranges::none_of(inputs, is_this_file)) {
        old_reports.discard(report.option, file);
      }
    } catch (const std::runtime_error& error) {
      refusals.emplace_back(error.what());
    }
  }
  if (!refusals.empty()) {
    throw std::runtime_error(join(refusals, "\n"));
  }
}

bool ReportOptions::write_files(std::span<RunResults> runs) const {
  if (!labels.empty() && labels.size() != runs.size()) {
    throw std::runtime_error(std::format("give --label once for each run: {} named for {}",
                                         counted(labels.size(), "label"),
                                         counted(runs.size(), "run")));
  }
  for (std::size_t index = 0; index < labels.size(); ++index) {
    runs[index].label = labels[index];
  }
  bool all_written = true;
  for (const FileReport& report : file_reports) {
    try {
      if (const std::string& file = this->*report.file; !file.empty()) {
        write_report(report.option, file, report.text(runs));
      }
    } catch (const std::runtime_error& error) {
      complain(error.what());
      all_written = false;
    }
  }
  return all_written;
}

ExitCode ReportOptions::publish(std::span<RunResults> runs) const {
  const bool all_written = write_files(runs);
  const auto detail = verbose ? reports::Detail::everything : reports::Detail::one_screen;
  if (by_section) {
    reports::Lines lines;
    reports::list_table(reports::section_table(runs.back()), lines);
    print(lines);
  }
  if (difference) {
    print(reports::difference_report(runs, detail));
    const bool regressed = reports::matrix_of(runs).count(Change::regressed) > 0;
    return all_written ? (regressed ? gate_fails : gate_passes) : nothing_judged;
  }
  print(reports::terminal_report(runs, detail));
  if (under_github_actions()) {
    for (const RunResults& results : runs) {
      std::cout << reports::github_annotations(results, environment_variable("GITHUB_WORKSPACE"));
    }
  }
  if (!all_written || std::ranges::all_of(runs, &RunResults::judged_nothing)) {
    return nothing_judged;
  }
  return std::ranges::all_of(runs, &RunResults::passes_gate) ? gate_passes : gate_fails;
}

}  // namespace conform::cli
