#include "harness/cli/fixture_options.hpp"

#include <algorithm>
#include <format>
#include <iostream>
#include <optional>
#include <set>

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

/// The first of the case's listed calls, or the case itself if it has no such list.
fixture::Node& first_call_in(fixture::Node& holder) {
  for (fixture::Node& child : holder.children) {
    const bool lists_calls = child.key == "invocations" || child.key == "calls";
    if (lists_calls && child.is_list() && !child.children.empty() &&
        child.children.front().is_map()) {
      return child.children.front();
    }
    if (child.key == "sequential_invocations") {
      return first_call_in(child);
    }
  }
  return holder;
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
    first_call_in(written.source)
        .children.push_back(fixture::parse_yaml(stand_in).children.front());
  }
  const std::string file = written.path;
  try {
    return judge::prepare(std::move(written), vocabulary);
  } catch (const fixture::Error& error) {
    throw std::runtime_error(error.located(file));
  }
}

/// Where a node lies below another, as a JSON Pointer.
std::optional<std::string> pointer_to(const fixture::Node* target, const fixture::Node& from) {
  for (std::size_t index = 0; &from != target && index < from.children.size(); ++index) {
    if (const auto rest = pointer_to(target, from.children[index])) {
      return "/" + (from.is_map() ? from.children[index].key : std::to_string(index)) + *rest;
    }
  }
  return &from == target ? std::optional<std::string>("") : std::nullopt;
}

/// The mappings whose `expected` reads one call by itself, each with that call.
std::map<std::string, std::size_t> calls_by_holder(const judge::PreparedCase& prepared) {
  std::map<std::string, std::size_t> calls;
  std::set<const fixture::Node*> seen;
  for (const plan::Scope& scope : prepared.lowered.scopes) {
    if ((scope.key.empty() || scope.key == "expected") && seen.insert(scope.holder).second &&
        (scope.actions.size() == 1 || (scope.each && !scope.actions.empty()))) {
      if (const auto pointer = pointer_to(scope.holder, prepared.source->source)) {
        calls.emplace(*pointer, scope.actions.front());
      }
    }
  }
  return calls;
}

Json recorded_call(const Evidence& evidence, record::RecordedTrees::Ties ties) {
  const Json& result = evidence.actions.front().result;
  Json block = Json::object();
  if (const Json& category = member(member(result, "error"), "category"); !category.is_null()) {
    block["expected_error"] = {{"category", category}};
  } else if (!member(result, "state").empty()) {
    block["expected"]["final_state"] = result["state"];
  }
  const Json trees = record::RecordedTrees(evidence, ties).expected();
  for (const char* key : {"span_tree", "langfuse_traces"}) {
    if (trees.contains(key)) {
      block["expected"][key] = trees[key];
    }
  }
  return block;
}

Json recorded_block(Evidence evidence, const std::map<std::string, std::size_t>& calls) {
  using Ties = record::RecordedTrees::Ties;
  Json block = Json::object();
  if (evidence.actions.size() == 1) {
    block = recorded_call(evidence, Ties::equal_ids);
  } else if (calls.empty()) {
    throw std::runtime_error(
        "no call of this case has an `expected` of its own; list the calls under `invocations`");
  } else {
    for (const auto& [holder, call] : calls) {
      Evidence one{.epoch = evidence.epoch, .has_adapter = true};
      one.actions.push_back(std::move(evidence.actions.at(call)));
      // A token is one value in the whole case, so the calls cannot each number their own.
      const Json recorded = recorded_call(one, Ties::none);
      for (const auto& [key, value] : members_of(recorded)) {
        block[Json::json_pointer(holder) / key] = value;
      }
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
    runs.push_back({named.name, std::move(execution), calls_by_holder(prepared)});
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
  std::vector<FixtureRun> runs = chosen.run(traces);
  Json cases = Json::array();
  for (FixtureRun& one : runs) {
    Json& recorded = cases.emplace_back(Json::object());
    if (runs.size() > 1) {
      recorded["name"] = one.case_name;
    }
    recorded.update(recorded_block(std::move(*one.execution.evidence), one.calls));
  }
  std::cout << "# This is what the engine did. Check it against the spec before you keep it.\n"
            << fixture::yaml_text(runs.size() > 1 ? Json{{"cases", cases}} : cases.front());
  return gate_passes;
}

}  // namespace conform::cli
