#include "harness/explore/explore.hpp"

#include <chrono>
#include <filesystem>
#include <format>
#include <memory>

#include <absl/strings/numbers.h>

#include "harness/base/text.hpp"
#include "harness/cli/adapter_options.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/console.hpp"
#include "harness/cli/report_options.hpp"
#include "harness/process/interruption.hpp"
#include "reports/explanation.hpp"

namespace conform::cli {
namespace {

constexpr std::size_t most_symptoms_listed = 3;

struct ExploreOptions {
  AdapterOptions adapter;
  std::vector<std::string> baselines;
  /// As text, since the number of a CI run makes a good seed and may not fit an int.
  std::string seed = "1";
  int count = 200;
  bool portable = false;
  std::string out = "findings";
  ReportOptions reports;
};

std::uint64_t parse_seed(const std::string& text) {
  std::uint64_t seed = 0;
  if (!absl::SimpleAtoi(text, &seed)) {
    throw std::runtime_error("--seed takes a whole number from 0, of at most 64 bits");
  }
  return seed;
}

explore::Exploration explore_with_progress(const ExploreOptions& chosen) {
  ProgressLine progress;
  return explore::explore({.workers = chosen.adapter.settings(),
                           .baselines = chosen.baselines,
                           .seed = parse_seed(chosen.seed),
                           .count = static_cast<std::size_t>(chosen.count),
                           .portable = chosen.portable,
                           .folder = chosen.out,
                           .on_progress = [&](const VerdictCounts& finished, std::size_t total) {
                             progress.show(finished, total);
                           }});
}

std::vector<std::string> exploration_notes(const explore::Exploration& found) {
  std::vector<std::string> notes;
  if (!found.lacking.empty()) {
    notes.push_back(
        "Not explored, as the adapter does not declare it: " + join(found.lacking, ", ") + ".");
  }
  if (found.known_causes > 0) {
    notes.push_back(std::format("The baseline excuses the fixtures of {}, which were not written.",
                                counted(found.known_causes, "cause")));
  }
  if (found.unchecked_shapes > 0) {
    notes.push_back(std::format("The baseline leaves {} partly or wholly unchecked.",
                                counted(found.unchecked_shapes, "shape")));
  }
  if (found.gave_up) {
    notes.emplace_back("Too many cases timed out, so the rest were not run.");
  }
  if (found.interrupted) {
    notes.emplace_back("A signal cut the run short.");
  }
  return notes;
}

/// A case for each fixture that was written, and one for all the generated cases that passed.
RunResults exploration_results(const explore::Exploration& found, const std::string& adapter) {
  RunResults results{.engine_name = found.engine.engine_name,
                     .engine_version = found.engine.engine_version,
                     .adapter = adapter,
                     .interrupted = found.interrupted,
                     .notes = exploration_notes(found)};
  for (const explore::Discovery& discovery : found.discoveries) {
    results.cases.push_back(discovery.result);
  }
  const std::size_t passed = found.verdicts.total() - found.verdicts.failing();
  if (passed > 0 || found.known_causes > 0) {
    CaseResult& rest = results.cases.emplace_back(CaseResult{.suite = "explore",
                                                             .stem = "generated",
                                                             .name = "generated",
                                                             .assertions = found.assertions});
    rest.conclude(found.verdicts.of(Verdict::pass) > 0 ? Verdict::pass : Verdict::known, {},
                  found.verdicts.text());
  }
  return results;
}

void describe_discovery(const explore::Discovery& discovery, reports::Detail detail,
                        reports::Lines& lines) {
  lines.emplace_back(reports::Tone::bad, "FOUND " + discovery.sentence);
  lines.emplace_back(
      reports::Tone::plain,
      std::format("  {}: {}; seen in {}", discovery.result.file, counted(discovery.nodes, "node"),
                  counted(discovery.cases, "generated case")));
  const std::vector<std::string>& others = discovery.other_symptoms;
  if (detail == reports::Detail::everything || others.size() <= most_symptoms_listed) {
    for (const std::string& symptom : others) {
      lines.emplace_back(reports::Tone::quiet, "  also: " + symptom);
    }
  } else {
    lines.emplace_back(
        reports::Tone::quiet,
        std::format("  also: {} other symptoms; --verbose lists them", others.size()));
  }
  const reports::Lines explanation = reports::explain(discovery.result, detail);
  lines.insert(lines.end(), explanation.begin(), explanation.end());
  lines.emplace_back(reports::Tone::plain, "");
}

void print_exploration(const explore::Exploration& found, const RunResults& results,
                       const ExploreOptions& chosen) {
  reports::Lines lines;
  for (const explore::Discovery& discovery : found.discoveries) {
    describe_discovery(
        discovery,
        chosen.reports.verbose ? reports::Detail::everything : reports::Detail::one_screen, lines);
  }
  for (const std::string& note : results.notes) {
    lines.emplace_back(reports::Tone::warning, note);
  }
  lines.emplace_back(reports::Tone::strong,
                     std::format("{}, seed {}: {} in {:.2f} s: {}", results.engine(), chosen.seed,
                                 counted(found.verdicts.total(), "generated case"), results.seconds,
                                 found.verdicts.text()));
  if (!found.discoveries.empty()) {
    lines.emplace_back(reports::Tone::bad,
                       std::format("Wrote {} to {}, after {} to shrink them.",
                                   counted(found.discoveries.size(), "fixture"), chosen.out,
                                   counted(found.shrinking_runs, "more run")));
  } else if (!found.interrupted) {
    lines.emplace_back(reports::Tone::good, "Nothing was found.");
  }
  print(lines);
}

ExitCode explore_engine(const ExploreOptions& chosen) {
  if (chosen.count < 1) {
    throw std::runtime_error("--count takes a number from 1");
  }
  if (std::filesystem::exists(chosen.out) && !std::filesystem::is_directory(chosen.out)) {
    throw std::runtime_error(std::format("--out takes a folder, and `{}` is not one", chosen.out));
  }
  const auto began = std::chrono::steady_clock::now();
  const InterruptionGuard guard;
  explore::Exploration found = explore_with_progress(chosen);

  std::vector<std::string> rerun_arguments = chosen.adapter.arguments();
  append_arguments(rerun_arguments, "--baseline", chosen.baselines);
  for (explore::Discovery& discovery : found.discoveries) {
    discovery.result.rerun = program_name() + " run" + typed_arguments({discovery.result.file}) +
                             typed_arguments(rerun_arguments);
  }
  RunResults results = exploration_results(found, chosen.adapter.settings().adapter.text);
  results.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  const bool all_written = chosen.reports.write_files({&results, 1});
  print_exploration(found, results, chosen);
  if (!all_written) {
    return nothing_judged;
  }
  return results.passes_gate() ? gate_passes : gate_fails;
}

}  // namespace

Command explore_command() {
  const auto chosen = std::make_shared<ExploreOptions>();
  std::vector<Option> options{
      {"--seed", "N", std::format("Decides every case (default: {})", chosen->seed), &chosen->seed},
      {"--count", "N", std::format("How many cases to generate (default: {})", chosen->count),
       &chosen->count},
      {"--portable", "", "Generate cases for any engine, and assert only the lineage rules",
       &chosen->portable},
      {"--out", "DIR", std::format("Where to write what is found (default: {})", chosen->out),
       &chosen->out},
      {"--baseline", "FILE", "Known failures, which are left out; may be repeated",
       &chosen->baselines}};
  chosen->adapter.declare(options);
  chosen->reports.declare(options);
  return {options, [chosen] { return explore_engine(*chosen); },
          [chosen] { chosen->reports.discard_old_files(); }};
}

}  // namespace conform::cli
