#include <filesystem>
#include <format>
#include <functional>
#include <memory>
#include <set>

#include <absl/strings/str_replace.h>

#include "harness/base/hash.hpp"
#include "harness/base/text.hpp"
#include "harness/baseline/baseline.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/console.hpp"
#include "harness/cli/gate_options.hpp"
#include "harness/cli/last_failures.hpp"
#include "harness/cli/report_options.hpp"
#include "harness/explore/interleavings.hpp"
#include "harness/process/interruption.hpp"

namespace conform::cli {
namespace {

/// A case's placements are listed before the first is run.
constexpr int most_placements_allowed = 1'000'000;

struct RunOptions {
  GateOptions gate;
  ReportOptions reports;
  int repeat = 1;
  bool interleavings = false;
  int max_placements = 500;
  bool update_baseline = false;
  bool prune_baseline = false;
  std::string evidence;
  bool serve = false;
  bool list = false;
  bool fail_fast = false;
  bool last_failed = false;
  bool payloads = false;
};

void refuse_contradictions(const RunOptions& chosen) {
  if (chosen.repeat < 1 || (chosen.serve && chosen.repeat > 1)) {
    throw std::runtime_error("--repeat takes a number from 1, and does not go with --serve");
  }
  if (chosen.max_placements < 1 || chosen.max_placements > most_placements_allowed) {
    throw std::runtime_error(
        std::format("--max-placements takes a number from 1 to {}", most_placements_allowed));
  }
  if (chosen.interleavings && chosen.serve) {
    throw std::runtime_error("--interleavings does not go with --serve");
  }
  if (chosen.fail_fast && (chosen.update_baseline || chosen.prune_baseline)) {
    throw std::runtime_error("--fail-fast does not go with a change to the baseline");
  }
  if (chosen.reports.labels.size() > 1) {
    throw std::runtime_error("a run takes one --label");
  }
  if (chosen.update_baseline && chosen.prune_baseline) {
    throw std::runtime_error("choose --update-baseline or --prune-baseline, not both");
  }
  if ((chosen.update_baseline || chosen.prune_baseline) && chosen.gate.baselines.empty()) {
    throw std::runtime_error("name the file to change with --baseline FILE");
  }
}

/// The options that change how a case is run, each with a space before it.
std::string rerunning_options(const RunOptions& chosen) {
  std::string text = chosen.repeat > 1 ? std::format(" --repeat {}", chosen.repeat) : "";
  if (chosen.interleavings) {
    text += " --interleavings";
    if (chosen.max_placements != RunOptions().max_placements) {
      text += std::format(" --max-placements {}", chosen.max_placements);
    }
  }
  if (chosen.serve) {
    text += " --serve";
    text += chosen.evidence.empty() ? "" : typed_arguments({"--evidence", chosen.evidence});
  }
  return text;
}

/// The baselines by what their entries say, unless the run changes them.
std::string deciding_baselines(const RunOptions& chosen) {
  if (chosen.update_baseline || chosen.prune_baseline) {
    return chosen.update_baseline ? " --update-baseline" : " --prune-baseline";
  }
  const Baseline baseline(chosen.gate.baselines);
  std::size_t entries = 0;
  std::uint64_t digest = 0;
  for (const BaselineFile& file : baseline.files()) {
    for (const Json& entry : file.written) {
      ++entries;
      digest += stable_hash(json_text(entry));
    }
  }
  return entries == 0 ? ""
                      : std::format(" --baseline ({} with digest {:016x})",
                                    counted(entries, "entry", "entries"), digest);
}

/// What must be the same in all shards. The checkout's place may differ between their machines.
std::string deciding_options(const RunOptions& chosen, const run::WorkerSettings& workers,
                             const std::string& shown_adapter) {
  const std::set<std::string> rules(workers.rules.begin(), workers.rules.end());
  std::vector<std::string> words{"--adapter", shown_adapter, "--rules",
                                 rules.empty() ? "none" : join({rules.begin(), rules.end()}, ",")};
  append_arguments(words, "--claims", chosen.gate.claims);
  const std::string here = (std::filesystem::current_path() / "").string();
  return absl::StrReplaceAll(typed_arguments(words).substr(1), {{here, "./"}}) +
         rerunning_options(chosen) + deciding_baselines(chosen);
}

ExitCode print_cases(const run::GateSettings& settings) {
  reports::Lines lines;
  for (const CaseResult& result : run::list_cases(settings)) {
    lines.emplace_back(reports::Tone::plain, result.id());
  }
  print(lines);
  return gate_passes;
}

ExitCode run_fixtures(const RunOptions& chosen) {
  refuse_contradictions(chosen);
  run::GateSettings settings = chosen.gate.settings("run");
  const LastFailures last_failures(chosen.gate.adapter.adapter);
  if (chosen.last_failed) {
    settings.ids = last_failures.ids();
  }
  if (chosen.list) {
    return print_cases(settings);
  }
  settings.repeat = chosen.repeat;
  settings.fail_fast = chosen.fail_fast;
  settings.scope.payloads = chosen.payloads;
  settings.update_baseline = chosen.update_baseline;
  settings.prune_baseline = chosen.prune_baseline;
  settings.evidence_folder = chosen.evidence;
  settings.all_timelines = !chosen.reports.html.empty();
  settings.serve = chosen.serve;
  explore::Interleavings interleavings(static_cast<std::size_t>(chosen.max_placements));
  if (chosen.interleavings) {
    settings.around_execution = std::bind_front(&explore::Interleavings::execute, &interleavings);
  }
  settings.rerun_options += rerunning_options(chosen);
  std::string unwritten;
  settings.on_unwritten_baseline = [&](const std::string& complaint) { unwritten = complaint; };
  const InterruptionGuard guard;
  RunResults results = run_gate_with_progress(settings);
  if (chosen.interleavings && !results.interrupted) {
    interleavings.sum_up(results);
  }
  results.options =
      results.shard ? deciding_options(chosen, settings.workers, results.adapter) : "";
  if (!chosen.serve) {
    last_failures.remember(results);
  }
  const ExitCode code = chosen.reports.publish(std::move(results));
  if (!unwritten.empty()) {
    throw std::runtime_error(unwritten);
  }
  return code;
}

}  // namespace

Command run_command() {
  const auto chosen = std::make_shared<RunOptions>();
  std::vector<Option> options;
  chosen->gate.declare(options);
  options.insert(
      options.end(),
      {{"--list", "", "Print the selected cases, and run nothing", &chosen->list},
       {"--last-failed", "", "Only the cases that failed when they last ran", &chosen->last_failed},
       {"--fail-fast", "", "Start no case after the first that fails", &chosen->fail_fast},
       {"--update-baseline", "", "Make the baseline excuse what fails now, keeping its reasons",
        &chosen->update_baseline},
       {"--prune-baseline", "", "Remove what is stale from the baseline, and add nothing",
        &chosen->prune_baseline},
       {"--repeat", "N", "Run each case N times; one whose verdict varies fails", &chosen->repeat},
       {"--interleavings", "",
        "Rerun each case with yields and delays; one whose tree changes fails",
        &chosen->interleavings},
       {"--max-placements", "N",
        std::format("The most such reruns of one case (default: {})", chosen->max_placements),
        &chosen->max_placements},
       {"--evidence", "DIR", "Keep each case's plan and evidence here", &chosen->evidence},
       {"--serve", "", "Write one case's plan, keep its mocks up, and judge a reply file",
        &chosen->serve},
       {"--payloads", "", "Keep prompts and replies in --html and --json", &chosen->payloads}});
  chosen->reports.declare(options);
  return {options, [chosen] { return run_fixtures(*chosen); },
          [chosen] {
            if (!chosen->list) {
              chosen->reports.discard_old_files();
            }
          }};
}

}  // namespace conform::cli
