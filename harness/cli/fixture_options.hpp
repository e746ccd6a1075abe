#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "harness/cli/adapter_options.hpp"
#include "harness/cli/trace_options.hpp"
#include "harness/results/timeline.hpp"

namespace conform::cli {

/// What a case did on an engine, whatever it expects.
struct FixtureRun {
  std::string case_name;
  run::Execution execution;
  /// For each mapping whose `expected` reads one call: its JSON Pointer in the case, and that call.
  std::map<std::string, std::size_t> calls;
};

/// The options with which `show` and `record` take a fixture in place of traces.
struct FixtureOptions {
  AdapterOptions adapter;
  std::string filter;

  void declare(std::vector<Option>& options);

  /// Runs the selected cases of the fixture that `traces` names. One without `expected` is traced
  /// if the adapter can. Throws std::runtime_error if a case gives no evidence.
  [[nodiscard]] std::vector<FixtureRun> run(const TraceOptions& traces,
                                            const TimelineScope& scope = {}) const;
};

/// Whether the input is a fixture, which is known by its extension.
bool names_fixture(const TraceOptions& traces);

/// Prints the `expected` block that each selected case would satisfy.
ExitCode record_fixture(const FixtureOptions& chosen, const TraceOptions& traces);

}  // namespace conform::cli
