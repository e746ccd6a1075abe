#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "harness/run/workers.hpp"

namespace conform::explore {

struct Settings {
  run::WorkerSettings workers;
  std::vector<std::string> baselines;
  std::uint64_t seed = 0;
  std::size_t count = 0;
  /// Generates portable cases, and not those of the spec.
  bool portable = false;
  /// Where the fixtures go.
  std::filesystem::path folder;
  /// Called as each generated case finishes, one call at a time.
  std::function<void(const VerdictCounts& finished, std::size_t total)> on_progress;
};

/// One cause of failures, and the fixture that was written for it.
struct Discovery {
  /// Of the fixture as it was written.
  CaseResult result;
  /// What is wrong, and what else has been put down to the same cause.
  std::string sentence;
  std::vector<std::string> other_symptoms;
  std::size_t cases = 0;
  std::size_t nodes = 0;
  /// Whether it showed again in every run of the fixture.
  bool recurs = false;
};

struct Exploration {
  protocol::Description engine;
  /// Of the generated cases.
  VerdictCounts verdicts;
  std::size_t assertions = 0;
  /// How many more cases were run to shrink the failures.
  std::size_t shrinking_runs = 0;
  std::vector<Discovery> discoveries;
  /// Causes whose fixture the baseline excuses by its name, and which were not written.
  std::size_t known_causes = 0;
  /// The features and capabilities that the scenarios went without.
  std::vector<std::string> lacking;
  /// How many entries of the baseline leave a part of some shape unchecked.
  std::size_t unchecked_shapes = 0;
  /// Too many cases timed out for the rest to be run.
  bool gave_up = false;
  /// A signal stopped it. What had been shrunk by then is written without being run again.
  bool interrupted = false;
};

/// Generates and runs cases, and writes a minimal fixture for each cause of failure. Throws
/// std::runtime_error if nothing can be run, or a fixture cannot be written.
Exploration explore(const Settings& settings);

}  // namespace conform::explore
