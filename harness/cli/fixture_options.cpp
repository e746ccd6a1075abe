#include "harness/cli/fixture_options.hpp"

#include <algorithm>
#include <format>
#include <iostream>

#include "harness/fixture/yaml.hpp"
#include "harness/process/interruption.hpp"
#include "harness/record/recorded_trees.hpp"
#include "harness/run/selection.hpp"
#include "reports/explanation.hpp"

namespace conform::cli {
namespace {

bool is_yaml_file(const std::string& file) {
  return file.ends_with(".yaml") || file.ends_with(".yml");
}

/// What a case is captured with follows from its assertions. One that has none yet gets some.
judge::PreparedCase prepare_to_watch(fixture::Case written, const spec::Vocabulary& vocabulary,
                                     bool can_trace) {
  const auto asserts = [](const fixture::Node& node) { return node.key.starts_with("expected"); };
  std::erase_if(written.source.children, [](const fixture::Node& node) {
    return node.key == "expected" && node.children.empty();
  });
  if (!written.error && fixture::find_below(written.source, asserts) == nullptr) {
    const char* stand_in =
        can_trace ? "expected: {span_tree: [{name: any}]}" : "expected: {final_state: {any: null}}";
    written.source.children.push_back(fixture::parse_yaml(stand_in).children.front());
  }
  const std::string file = written.path;
  try {
    return judge::prepare(std::move(written), vocabulary);
  } catch (const fixture::Error& error) {
    throw std::runtime_error(error.located(file));
  }
}

Json recorded_block(const Evidence& evidence) {
  if (evidence.actions.size() != 1) {
    throw std::runtime_error(
        "this case makes several calls, each with an `expected` of its own; `conform show` prints "
        "their traces, and `conform run --evidence DIR` keeps all that they gave");
  }
  const Json& result = evidence.actions.front().result;
  Json block = Json::object();
  if (const Json& category = member(member(result, "error"), "category"); !category.is_null()) {
    block["expected_error"] = {{"category", category}};
  } else if (result.contains("state")) {
    block["expected"]["final_state"] = result["state"];
  }
  const Json trees =
      record::RecordedTrees(evidence, record::RecordedTrees::Ties::equal_ids).expected();
  for (const char* key : {"span_tree", "langfuse_traces"}) {
    if (trees.contains(key)) {
      block["expected"][key] = trees[key];
    }
  }
  if (block.empty()) {
    throw std::runtime_error("this case gave no state, error, span or observation to record");
  }
  return block;
}

}  // namespace

void FixtureOptions::declare(std::vector<Option>& options) {
  std::vector<Option> of_adapter;
  adapter.declare(of_adapter);
  std::ranges::copy_if(of_adapter, std::back_inserter(options), [](const Option& option) {
    return option.name != "--jobs" && option.name != "--timeout" && option.name != "--rules";
  });
  options.push_back({"--filter", "RE2", "Of a fixture, only the cases with this name", &filter});
}

std::vector<FixtureRun> FixtureOptions::run(const TraceOptions& traces,
                                            const TimelineScope& scope) const {
  const check::Inputs inputs = traces.inputs();
  if (inputs.files.size() > 1 || !inputs.expect.empty()) {
    throw std::runtime_error("name one fixture, without traces or --expect");
  }
  run::WorkerSettings settings = adapter.settings();
  settings.timeout_seconds = inputs.command.timeout_seconds;
  const run::CaseFilter selection(filter);
  const spec::Vocabulary vocabulary;
  const InterruptionGuard guard;
  run::Worker worker(settings);
  const bool can_trace = std::ranges::count(worker.start().features, "otel") > 0;
  std::vector<FixtureRun> runs;
  for (fixture::Case& written : fixture::load_cases(inputs.files.front())) {
    const CaseResult named = result_for(written);
    if (!written.error && !selection.takes(named.id(), named.name)) {
      continue;
    }
    const judge::PreparedCase prepared =
        prepare_to_watch(std::move(written), vocabulary, can_trace);
    judge::Secrets secrets;
    secrets.add_lists_below(prepared.source->source);
    secrets.add_command(settings.adapter.arguments);
    run::Execution execution = worker.execute(prepared);
    execution.draw_timelines(scope);
    secrets.hide_in_result(execution.result);
    if (!execution.evidence || !execution.evidence->errors.empty()) {
      throw std::runtime_error(named.id() + ": " + reports::gist(execution.result));
    }
    for (ActionEvidence& action : execution.evidence->actions) {
      secrets.hide_in_value(action.result);
      action.traffic.rewrite([&](Json& value) { secrets.hide_in_value(value); });
    }
    runs.push_back({named.name, std::move(execution)});
  }
  if (runs.empty()) {
    throw std::runtime_error(std::format("no case selected: --filter `{}` is in no name", filter));
  }
  return runs;
}

bool names_fixture(const TraceOptions& traces) {
  return std::ranges::any_of(traces.given.files, is_yaml_file);
}

ExitCode record_fixture(const FixtureOptions& chosen, const TraceOptions& traces) {
  const std::vector<FixtureRun> runs = chosen.run(traces);
  Json cases = Json::array();
  for (const FixtureRun& one : runs) {
    Json& recorded = cases.emplace_back(Json::object());
    if (runs.size() > 1) {
      recorded["name"] = one.case_name;
    }
    recorded.update(recorded_block(*one.execution.evidence));
  }
  std::cout << "# This is what the engine did. Check it against the spec before you keep it.\n"
            << fixture::yaml_text(runs.size() > 1 ? Json{{"cases", cases}} : cases.front());
  return gate_passes;
}

}  // namespace conform::cli
