#include "harness/record/record.hpp"

#include <iostream>
#include <memory>
#include <ranges>

#include "harness/cli/commands/commands.hpp"
#include "harness/cli/console.hpp"
#include "harness/cli/fixture_options.hpp"
#include "harness/cli/trace_options.hpp"

namespace conform::cli {
namespace {

constexpr std::size_t most_complaints_shown = 10;

ExitCode print_recording(const TraceOptions& chosen) {
  check::Inputs inputs = chosen.inputs();
  inputs.command.output_to_errors = true;
  const record::Recording recording = record::record_traces(inputs);
  const std::vector<std::string>& complaints = recording.complaints;
  for (const std::string& complaint : complaints | std::views::take(most_complaints_shown)) {
    complain(complaint);
  }
  if (complaints.size() > most_complaints_shown) {
    complain("and " + std::to_string(complaints.size() - most_complaints_shown) + " more");
  }
  std::cout << recording.text;
  return recording.text.empty() ? gate_fails : gate_passes;
}

}  // namespace

Command record_command() {
  const auto chosen = std::make_shared<TraceOptions>();
  std::vector<Option> options;
  chosen->declare(options, "A file whose mock LLM is served, and kept with its never_exported");
  options.front().help += ". Or a fixture, whose `expected` is printed";
  const auto fixture = std::make_shared<FixtureOptions>();
  fixture->declare(options);
  return {options, [chosen, fixture] {
            return names_fixture(*chosen) ? record_fixture(*fixture, *chosen)
                                          : print_recording(*chosen);
          }};
}

}  // namespace conform::cli
