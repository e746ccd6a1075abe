#include "harness/explore/document.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "harness/explore/expect/facts.hpp"
#include "harness/explore/model/calls.hpp"
#include "harness/explore/model/graphs.hpp"
#include "harness/explore/model/shapes.hpp"
#include "harness/explore/portable/document.hpp"
#include "harness/explore/repertoire.hpp"

namespace conform::explore {
namespace {

Json refusal(const Json& status) {
  return {{"status", status}, {"body", {{"error", {{"message", "Refused."}}}}}};
}

/// Scripts a reply for each call that may be made.
void add_mock_replies(const Happening& happening, Json& fixture) {
  for (const auto* inner : {&happening.children, &happening.cancelled}) {
    for (const Happening& child : *inner) {
      add_mock_replies(child, fixture);
    }
  }
  if (happening.call == nullptr || kind_of(*happening.call).mock == nullptr) {
    return;
  }
  const Step& call = *happening.call;
  const Json& variant = variant_of(call);
  const auto add = [&](Json reply) {
    reply["when_request_contains"] = model_of(call);
    fixture[kind_of(call).mock].push_back(std::move(reply));
  };
  if (call.fails || call.retried) {
    add(refusal(variant.at("refusal").at("status")));
  }
  if (!call.fails) {
    add(Json{{"body", variant.at("reply")}});
  }
}

/// Adds what the case as a whole must say of one unit.
void add_declarations(const Unit& unit, const Checks& checks, Json& fixture) {
  if (unit.detached && (checks.spans || checks.observations)) {
    fixture[unit.dispatches() ? "detached_fan_outs" : "detached_subgraphs"].push_back(unit.name);
  }
  for (const Step& step : unit.body) {
    if (step.variant > 0 && variant_of(step).contains("prompt")) {
      const Json& prompt = variant_of(step).at("prompt");
      fixture["prompt_backend"]["prompts"][text_member(prompt, "name")] = prompt;
    }
  }
  if (unit.fault == Unit::Fault::first_run) {
    fixture["first_run_expected"]["outcome"] = "errored";
  } else if (unit.fault == Unit::Fault::killed && !unit.is_lane()) {
    fixture["crash_injection"]["after_node"] = unit.name;
  } else if (unit.kind == Unit::Kind::fan_out && unit.units.front().crashes()) {
    fixture["crash_injection"]["after_fan_out_instance"] = {{"node", unit.name}, {"index", 0}};
  }
}

void add_options(const Scenario& scenario, Json& fixture) {
  const auto& [root, checks, options] = scenario;
  const auto set = [&](bool chosen, const char* observer, const char* option, bool value) {
    if (chosen) {
      fixture[observer][option] = value;
    }
  };
  if (checks.spans) {
    set(options.payloads, "otel_observer", "disable_provider_payload", false);
    set(options.without_genai, "otel_observer", "disable_genai_semconv", true);
    set(options.without_llm_spans, "otel_observer", "disable_llm_spans", true);
    set(options.metrics, "otel_observer", "enable_metrics", true);
  }
  if (checks.observations) {
    set(options.payloads, "langfuse_observer", "disable_provider_payload", false);
    set(options.state_payload, "langfuse_observer", "disable_state_payload", false);
    set(options.in_memory, "langfuse_observer", "in_memory", true);
  }
  if (options.caller) {
    fixture["caller_correlation_id"] = given_correlation_id;
    fixture["caller_metadata"] = {{"tenant", given_tenant}, {"userId", given_user}};
  }
}

/// Pipeline-utilities §10.4.
void add_resume(Json expected, Json& fixture) {
  fixture["checkpointer"] = "in_memory";
  fixture["resume"] = {{"from_first_run", true}, {"expected", std::move(expected)}};
}

}  // namespace

bool relies_on_lane_lineage(const Unit& root) {
  bool relies = false;
  for_each_unit(root, [&](const Unit& unit) {
    const bool only_pauses = std::ranges::all_of(unit.pre, &Step::is_pause) &&
                             std::ranges::all_of(unit.post, &Step::is_pause);
    relies = relies || (unit.is_lane() && !only_pauses);
  });
  return relies;
}

Document write_document(const Scenario& unlabelled) {
  if (unlabelled.checks.portable) {
    return {.fixture = portable_fixture(unlabelled), .shapes = shapes_of(unlabelled)};
  }
  const Scenario scenario = labelled(unlabelled);
  const Happening invocation = predict(scenario);
  Actors actors;
  Json expected = write_expected(scenario, invocation, actors);

  Json fixture = Json::object();
  if (relies_on_lane_lineage(scenario.root)) {
    fixture["requires_capability"][boundary_lineage] = true;
  }
  fixture.update(write_graphs(scenario));
  for_each_unit(scenario.root,
                [&](const Unit& unit) { add_declarations(unit, scenario.checks, fixture); });
  add_options(scenario, fixture);
  add_mock_replies(invocation, fixture);
  for (const auto& collector : member(expected, "observers").items()) {
    fixture["typed_observers"].push_back(
        {{"name", collector.key()}, {"filter_event_type", collector.key()}});
  }
  if (any_unit(scenario.root, &Unit::crashes)) {
    add_resume(std::move(expected), fixture);
  } else {
    fixture["expected"] = std::move(expected);
  }
  return {std::move(fixture), std::move(actors), shapes_of(unlabelled)};
}

}  // namespace conform::explore
