#include <algorithm>
#include <utility>

#include <re2/re2.h>

#include "harness/plan/family.hpp"

namespace conform::plan {
namespace {

Json caught_error(std::string_view field) {
  return operation("get", {variable("error"), field});
}

Json return_steps(const Node& entry) {
  return Json::array({{{"do", "update"}, {"fields", literal(entry.at("partial_update").json())}},
                      {{"do", "return"}}});
}

/// Probes each dispatch, and brackets the update's list with its markers.
Json trace_recorder(Lowering& lowering, const Node& entry) {
  const auto record = [&entry](std::string_view key, std::string_view operation_name) {
    return probe_step("trace_recorder", {{"recorder", entry.text("name")},
                                         {"instance", operation("fan_out_index")},
                                         {key, operation(operation_name)}});
  };
  const auto marker = [&entry](std::string_view key) {
    return literal(entry.has(key) ? Json::array({entry.text(key)}) : Json::array());
  };
  Json middleware = step_middleware(lowering, "pre", Json::array({record("state_in", "state")}));
  middleware["post"].push_back(record("partial_update_returned", "update"));
  if (entry.has("pre_marker") || entry.has("post_marker")) {
    const std::string list = text_member(meaning_of(entry.at("type")), "marks");
    const Json returned = operation("get", {operation("update"), list});
    const Json inner = operation("if", {returned, returned, literal(Json::array())});
    const Json opened = operation("+", {marker("pre_marker"), inner});
    middleware["post"].push_back(
        update_step(list, operation("+", {opened, marker("post_marker")})));
  }
  return middleware;
}

/// Raises if the state that it was given has changed by the time the rest of the chain returns.
Json state_inspector(Lowering& lowering) {
  const Json state = operation("state");
  Json middleware =
      step_middleware(lowering, "pre", Json::array({probe_step("state_inspector", state)}));
  const Json unchanged = operation("in", {state, operation("probes", {"state_inspector"})});
  const Json raise = {{"do", "raise"}, {"error", {{"message", "the state was mutated"}}}};
  middleware["post"].push_back(guarded(raise, operation("==", {unchanged, false})));
  return middleware;
}

Json retry_classifier(const Node& written) {
  // The marker is borne by whatever the node's own script raises.
  if (written.is_text()) {
    return true;
  }
  if (!written.text("type").empty()) {
    return meaning_of(written.at("type"));
  }
  Json retries = false;
  for (const Node& category : written.at("transient_categories").items()) {
    retries = operation(
        "if", {operation("in", {category.text(), variable("categories")}), true, retries});
  }
  return retries;
}

/// A fixture that names no backoff is not about waiting, so it gets none.
Json retry_middleware(Lowering& lowering, const Node& entry) {
  lowering.need("middleware.retry");
  Json retry = {{"kind", "retry"}, {"backoff_ms", 0}};
  copy_members(entry, {"max_attempts"}, retry);
  if (const Node* backoff = entry.find("backoff")) {
    retry["backoff_ms"] = backoff->at("seconds").number() * ms_per_second;
  }
  if (const Node* classifier = entry.find("classifier");
      classifier != nullptr && classifier->scalar != "default") {
    retry["classifier"] = retry_classifier(*classifier);
  }
  if (entry.find("on_retry") != nullptr) {
    retry["probe_retries"] = true;
  }
  return retry;
}

Json timing_middleware(Lowering& lowering, const Node& entry) {
  lowering.need("middleware.timing");
  Json timing = {{"kind", "timing"}, {"probe", entry.at("on_complete").at("capture_to").text()}};
  copy_members(entry, {"node_name"}, timing);
  if (const Node* clock = lowering.source.find("clock_stub")) {
    timing["clock_step_ms"] = clock->at("advance_ms_per_call").json();
  }
  return timing;
}

/// The expression for a text with `{{ state.field }}` in it.
Json state_template(const std::string& text) {
  static const RE2 placeholder(R"((?s)(.*?)\{\{\s*state\.(\w+)\s*\}\})");
  Json expression = operation("text");
  std::string_view rest = text;
  std::string before;
  std::string field;
  while (RE2::Consume(&rest, placeholder, &before, &field)) {
    expression.push_back(before);
    expression.push_back(state_field(field));
  }
  expression.push_back(rest);
  return expression;
}

/// A middleware that writes what the `on_caught` callback saw into the state.
Json caught_side_channel(Lowering& lowering, const Node& callback) {
  const Json messages = operation("probes", {"on_caught_calls"});
  Json steps = Json::array();
  if (const Node* field = callback.find("increment_field")) {
    steps.push_back(guarded(update_step(field->text(), operation("len", {messages})), messages));
  }
  if (const Node* field = callback.find("capture_message_field")) {
    const Json last = operation("get", {messages, -1, "message"});
    steps.push_back(guarded(update_step(field->text(), last), messages));
  }
  return step_middleware(lowering, "post", std::move(steps));
}

void append_failure_isolation(Lowering& lowering, const Node& entry, Json& chain) {
  lowering.need("middleware.failure_isolation");
  Json isolation = {{"kind", "failure_isolation"}, {"event_name", entry.at("event_name").text()}};
  copy_members(entry, {"catch"}, isolation);
  const Node& degraded = entry.at("degraded_update");
  if (degraded.value("callable") == "state_derived") {
    isolation["degraded_from_state"][degraded.at("target_field").text()] =
        state_template(degraded.at("template").text());
  } else {
    isolation["degraded_update"] = degraded.json();
  }
  if (const Node* predicate = entry.find("predicate")) {
    isolation["predicate"] =
        operation("==", {caught_error("category"), predicate->at("matches_category").text()});
  }
  if (const Node* callback = entry.find("on_caught")) {
    isolation["on_caught"].push_back(
        probe_step("on_caught_calls", {{"message", caught_error("message")}}));
    if (callback->is_map()) {
      chain.push_back(caught_side_channel(lowering, *callback));
    }
  }
  chain.push_back(std::move(isolation));
}

/// A middleware whose phases are written as node bodies are.
Json scripted_middleware(const Body& wrapped, const Node& entry) {
  Json middleware = step_middleware(wrapped.lowering, "pre", Json::array());
  for (const std::string phase : {"pre", "post", "on_error"}) {
    if (const Node* written = entry.find(phase)) {
      middleware[phase] = lower_steps(wrapped, *written);
    }
  }
  return middleware;
}

Json wrappers_of(const Body& body) {
  Json chain = body.middleware;
  if (!body.steps.empty()) {
    chain.push_back(step_middleware(body.lowering, "pre", body.steps));
  }
  return chain;
}

void append_middleware_entry(Body& body, const Node& entry) {
  Lowering& lowering = body.lowering;
  Json& chain = body.middleware;
  if (const Node* retry = entry.find("retry")) {
    chain.push_back(retry_middleware(lowering, *retry));
    return;
  }
  if (!entry.has("type")) {
    Body wrapper{.lowering = lowering, .source = entry, .name = body.name, .state = body.state};
    lower_directives(wrapper, entry);
    std::ranges::copy(wrappers_of(wrapper), std::back_inserter(chain));
    return;
  }
  const std::string& type = entry.at("type").text();
  if (type == "retry") {
    chain.push_back(retry_middleware(lowering, entry));
  } else if (type == "timing") {
    chain.push_back(timing_middleware(lowering, entry));
  } else if (type == "failure_isolation") {
    append_failure_isolation(lowering, entry, chain);
  } else if (type == "steps") {
    chain.push_back(scripted_middleware(body, entry));
  } else if (type == "trace_recorder") {
    chain.push_back(trace_recorder(lowering, entry));
  } else if (type == "state_inspector") {
    chain.push_back(state_inspector(lowering));
  } else if (type == "error_raiser") {
    const Json raise = {{"do", "raise"}, {"error", raised_error(entry.at("message"))}};
    chain.push_back(step_middleware(lowering, "pre", Json::array({raise})));
  } else {
    const std::string_view phase = type == "short_circuit" ? "pre" : "on_error";
    chain.push_back(step_middleware(lowering, phase, return_steps(entry)));
  }
}

void lower_retry_shorthand(Body& body, const Node& written) {
  body.middleware.push_back(retry_middleware(body.lowering, written));
}

void lower_logging_middleware(Body& body, const Node& written) {
  for (const Node& entry : written.items()) {
    Json pre = lower_steps(body, entry);
    if (const Node* marker = entry.find("pre_log")) {
      pre.insert(pre.begin(), probe_step("middleware_log", marker->text()));
    }
    Json middleware = step_middleware(body.lowering, "pre", std::move(pre));
    if (const Node* marker = entry.find("post_log")) {
      middleware["post"].push_back(probe_step("middleware_log", marker->text()));
    }
    body.middleware.push_back(std::move(middleware));
  }
}

}  // namespace

Json step_middleware(Lowering& lowering, std::string_view phase, Json steps) {
  lowering.need("middleware");
  return {{"kind", "steps"}, {phase, std::move(steps)}};
}

void append_middleware(Body& body, const Node& list) {
  for (const Node& entry : list.items()) {
    append_middleware_entry(body, entry);
  }
}

void append_wrappers(const Body& body, Json& owner) {
  for (Json& middleware : wrappers_of(body)) {
    owner["middleware"].push_back(std::move(middleware));
  }
}

Family middleware_family() {
  return {.directives = {
              {"middleware", append_middleware},
              {"retry_middleware", lower_retry_shorthand},
              {"wrap_with_middleware", lower_logging_middleware},
          }};
}

}  // namespace conform::plan
