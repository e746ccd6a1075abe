#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "harness/baseline/baseline.hpp"
#include "harness/explore/symptom.hpp"
#include "harness/run/workers.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::explore {

/// One run of one scenario.
struct Trial {
  /// After the baseline.
  CaseResult result;
  std::vector<Symptom> symptoms;
};

/// Runs scenarios on an engine. Each call throws Interrupted once a signal has arrived.
class Trials {
 public:
  Trials(const run::WorkerSettings& settings, const std::vector<std::string>& baselines,
         std::size_t expected_cases);

  /// Throws std::runtime_error if the adapter will not start.
  const protocol::Description& engine() { return workers_.engine(); }

  [[nodiscard]] const Baseline& baseline() const { return baseline_; }

  /// Runs the scenarios side by side, and gives each trial to `receive`, from several threads at
  /// once.
  void run_all(const std::vector<Scenario>& scenarios,
               const std::function<void(std::size_t index, Trial)>& receive);

  /// Runs the scenario, unless one that gives the same fixture has been run by this function.
  /// One that checks what the baseline leaves unchecked is not run, and shows nothing.
  const std::vector<Symptom>& symptoms(const Scenario& scenario);

  /// Runs the text of a scenario's fixture as `conform run` would if it were in that file.
  Trial run_as_file(const Scenario& scenario, const std::filesystem::path& path,
                    const std::string& text);

  /// A result from `run_all`, with the name, the lines and the excuses that its case has in that
  /// file.
  CaseResult as_in_file(CaseResult seen, const Scenario& scenario,
                        const std::filesystem::path& path, const std::string& text);

  /// How many cases `symptoms` has run.
  [[nodiscard]] std::size_t remembered() const { return remembered_.size(); }

 private:
  /// A failure gets timelines if it `may_be_reported`.
  Trial run_case(run::Worker& worker, fixture::Case fixture_case, const Document& document,
                 bool may_be_reported);
  Trial run_alone(fixture::Case fixture_case, const Document& document);
  void finish();

  const Baseline baseline_;
  /// The workers' tasks use it, so it outlives them.
  const spec::Vocabulary vocabulary_;
  std::map<std::string, std::vector<Symptom>> remembered_;
  run::Workers workers_;
};

}  // namespace conform::explore
