#include <limits>
#include <memory>

#include "harness/check/check.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/console.hpp"
#include "harness/cli/fixture_options.hpp"
#include "reports/explanation.hpp"
#include "reports/trace_listing.hpp"

namespace conform::cli {
namespace {

struct ShowOptions {
  TraceOptions traces;
  FixtureOptions fixture;
  bool attributes = false;
  bool payloads = false;

  [[nodiscard]] TimelineScope scope() const {
    return {.most_bars = std::numeric_limits<std::size_t>::max(),
            .payloads = payloads,
            .attributes = attributes || payloads};
  }
  [[nodiscard]] reports::Lines listing(const CaseResult& result) const {
    return reports::trace_listing(result, attributes || payloads);
  }
};

ExitCode show_fixture(const ShowOptions& chosen) {
  for (const FixtureRun& one : chosen.fixture.run(chosen.traces, chosen.scope())) {
    reports::Lines lines = chosen.listing(one.execution.result);
    if (lines.empty()) {
      lines.emplace_back(reports::Tone::quiet,
                         "Nothing was traced. A case is traced if it asserts on spans or "
                         "observations, or on nothing yet.");
    }
    print({{reports::Tone::strong, one.execution.result.id()}});
    print(lines);
  }
  return gate_passes;
}

ExitCode show_traces(const ShowOptions& chosen) {
  check::Inputs inputs = chosen.traces.inputs();
  inputs.command.output_to_errors = true;
  const RunResults results = check::check_traces(
      {.inputs = inputs, .rules = {}, .timelines = true, .scope = chosen.scope()});
  const CaseResult& result = results.cases.front();
  const reports::Lines lines = chosen.listing(result);
  if (lines.empty()) {
    throw std::runtime_error(reports::gist(result));
  }
  print(lines);
  // A trace of a command that failed is worth seeing, but must not pass for a whole one.
  if (result.verdict != Verdict::pass && inputs.expect.empty()) {
    complain(reports::gist(result));
    return gate_fails;
  }
  return gate_passes;
}

}  // namespace

Command show_command() {
  const auto chosen = std::make_shared<ShowOptions>();
  std::vector<Option> options;
  chosen->traces.declare(options, "A file whose mock LLM is served, and whose secrets are hidden");
  options.front().help += ". Or a fixture, which is run";
  options.push_back({"--attributes", "", "Print attributes and events too", &chosen->attributes});
  options.push_back(
      {"--payloads", "", "Print them with prompts, replies and the like", &chosen->payloads});
  chosen->fixture.declare(options);
  return {options, [chosen] {
            return names_fixture(chosen->traces) ? show_fixture(*chosen) : show_traces(*chosen);
          }};
}

}  // namespace conform::cli
