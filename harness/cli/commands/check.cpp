#include "harness/check/check.hpp"

#include <iostream>
#include <memory>

#include "harness/base/command_keys.hpp"
#include "harness/cli/adapter_options.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/report_options.hpp"
#include "harness/cli/trace_options.hpp"
#include "harness/judge/rules/rules.hpp"
#include "harness/record/update.hpp"

namespace conform::cli {
namespace {

struct TraceCheckOptions {
  TraceOptions traces;
  ReportOptions reports;
  std::vector<std::string> rules;
  bool lists_rules = false;
  std::vector<std::string> baselines;
  bool payloads = false;
  bool update = false;
};

ExitCode check_chosen_traces(const TraceCheckOptions& chosen) {
  const std::vector<std::string> rules =
      judge::parse_rule_choice(chosen.rules, check::default_rule_sets);
  if (chosen.lists_rules) {
    std::cout << judge::rule_listing(rules);
    return gate_passes;
  }
  if (chosen.update && chosen.traces.given.expect.empty()) {
    throw std::runtime_error("--update needs --expect FILE; `conform record` writes the first one");
  }
  std::vector<std::string> words;
  append_arguments(words, "--rules", chosen.rules);
  append_arguments(words, "--baseline", chosen.baselines);
  return chosen.reports.publish(check::check_traces(
      {.inputs = chosen.traces.inputs(),
       .rules = rules,
       .baselines = chosen.baselines,
       .timelines = !chosen.reports.html.empty() || !chosen.reports.json.empty(),
       .rerun = program_name() + " check" + typed_arguments(words) +
                typed_arguments(without_keys(chosen.traces.arguments())),
       .scope = {.payloads = chosen.payloads},
       .update = chosen.update ? record::update_expectation : nullptr}));
}

}  // namespace

Command check_command() {
  const auto chosen = std::make_shared<TraceCheckOptions>();
  std::vector<Option> options;
  chosen->traces.declare(options, "What the traces must hold, and the mock LLM's replies");
  options.push_back({"--rules", "NAME,...",
                     "The sets or rules to apply (default: structure, timing, genai, wire); +NAME "
                     "adds one, and -NAME drops one",
                     &chosen->rules});
  options.push_back(
      {"--list-rules", "", "Say what breaks each rule, and check nothing", &chosen->lists_rules});
  options.push_back(
      {"--update", "", "Rewrite what has changed in the expectation file", &chosen->update});
  options.push_back({"--baseline", "FILE", "Known failures: a file or a folder; may be repeated",
                     &chosen->baselines});
  options.push_back(
      {"--payloads", "", "Keep prompts and replies in --html and --json", &chosen->payloads});
  chosen->reports.declare(options);
  return {options, [chosen] { return check_chosen_traces(*chosen); },
          [chosen] {
            if (!chosen->lists_rules) {
              chosen->reports.discard_old_files();
            }
          }};
}

}  // namespace conform::cli
