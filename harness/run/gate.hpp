#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/run/workers.hpp"

namespace conform::run {

using Executor = std::function<Execution(const judge::PreparedCase&)>;

/// All that `conform run` can be told.
struct GateSettings {
  std::vector<std::filesystem::path> paths;
  std::string filter;
  /// If set, only the cases with these ids are selected.
  std::optional<std::set<std::string>> ids;
  std::optional<Shard> shard;
  std::vector<std::filesystem::path> claim_files;
  WorkerSettings workers;
  int repeat = 1;
  /// Start no further case once one fails the gate.
  bool fail_fast = false;
  /// If set, it is called in place of each run of a case, and may run it any number of times.
  std::function<Execution(const judge::PreparedCase&, const protocol::Description&,
                          const Executor&)>
      around_execution;

  std::vector<std::string> baselines;
  bool update_baseline = false;
  bool prune_baseline = false;

  /// Where to keep each case's plan and evidence, or empty.
  std::filesystem::path evidence_folder;
  /// Keep the timelines of passing cases too.
  bool all_timelines = false;
  TimelineScope scope;
  /// Start no adapter: hand the one selected case to somebody who runs theirs by hand.
  bool serve = false;

  /// The words that come before and after a file's name in a command that reruns a case.
  std::string rerun_command = "conform run";
  std::string rerun_options;

  /// Called if the baseline cannot be written. The verdicts are then those under the old one.
  std::function<void(const std::string& complaint)> on_unwritten_baseline;
  /// Called as each case finishes, one call at a time, with the number of cases found so far.
  std::function<void(const VerdictCounts& finished, std::size_t found)> on_progress;
  /// Called with each case that reached a worker, after the baseline, from several threads at once.
  std::function<void(const judge::PreparedCase&, const Execution&)> on_execution;
};

/// Loads, runs and judges the selected cases, and applies and revises the baseline. Throws
/// std::runtime_error if nothing can be judged. Under an InterruptionGuard, a signal makes it
/// return what has finished.
RunResults run_gate(const GateSettings& settings);

/// The cases that `run_gate` would judge, without verdicts. It starts no adapter.
std::vector<CaseResult> list_cases(const GateSettings& settings);

}  // namespace conform::run
