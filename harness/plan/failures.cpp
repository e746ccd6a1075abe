#include <utility>

#include "harness/plan/family.hpp"

namespace conform::plan {
namespace {

/// What a mock that is meant to be retried raises when it names no category.
constexpr std::string_view default_transient_category = "provider_unavailable";

Json calls_below(const Node& count) {
  return operation("<", {operation("calls"), count.json()});
}

Json is_first_run() {
  return operation("==", {operation("run"), 0});
}

/// Opens a failure mock: `flaky_call_count` counts these probes.
void count_call(Body& body) {
  body.steps.push_back(probe_step("flaky_call", body.name));
}

void raise_when(Body& body, Json error, Json condition) {
  body.steps.push_back(
      guarded({{"do", "raise"}, {"error", std::move(error)}}, std::move(condition)));
}

Json retryable_error(const Node& mock) {
  Json error = raised_error(mock);
  error.emplace("category", Json(default_transient_category));
  return error;
}

/// The update of a mock that did not fail. A string that names a field stands for its value.
void succeed(Body& body, const Node& mock) {
  for (const std::string_view key : {"success_update", "on_success", "success_compute"}) {
    for (const Node& field : mock.items(key)) {
      const bool copies = field.is_text() && body.state.fields.contains(field.text());
      body.steps.push_back(
          update_step(field.key, copies ? state_field(field.text()) : literal(field.json())));
    }
  }
}

void lower_raises(Body& body, const Node& written) {
  Json error = raised_error(written);
  if (const Node* category = body.source.find("error_category")) {
    error["category"] = category->text();
  }
  if (const Node* cause = body.source.find("cause")) {
    error["cause"] = raised_error(*cause);
  }
  body.steps.push_back({{"do", "raise"}, {"error", std::move(error)}});
}

void lower_flaky(Body& body, const Node& mock) {
  count_call(body);
  int call = 0;
  for (const Node& failure : mock.items("failure_sequence")) {
    if (!failure.is_null()) {
      raise_when(body, raised_error(failure), operation("==", {operation("calls"), call}));
    }
    ++call;
  }
  if (const Node* count = mock.find("fail_count")) {
    raise_when(body, retryable_error(mock), calls_below(*count));
  }
  if (mock.flag("fail_first_invocation_only")) {
    raise_when(body, raised_error(mock), is_first_run());
  }
  succeed(body, mock);
}

void lower_flaky_by_index(Body& body, const Node& mock) {
  count_call(body);
  if (const Node* failing = mock.find("fail_when_idx")) {
    const std::string& field = body.state.item_field;
    const Json item = field.empty() ? operation("fan_out_index") : state_field(field);
    Json error = raised_error(mock);
    error.erase("category");
    raise_when(body, std::move(error), operation("==", {item, failing->json()}));
  }
  if (const Node* count = mock.find("fail_count_per_idx")) {
    raise_when(body, retryable_error(mock), calls_below(*count));
  }
  succeed(body, mock);
}

void lower_flaky_per_index(Body& body, const Node& mock) {
  count_call(body);
  const auto is_among = [](const Node& indexes) {
    return operation("in", {operation("fan_out_index"), literal(indexes.json())});
  };
  if (const Node* indexes = mock.find("fail_first_run_indices")) {
    raise_when(body, raised_error(mock),
               operation("if", {is_first_run(), is_among(*indexes), false}));
  }
  if (const Node* indexes = mock.find("always_fail_indices")) {
    raise_when(body, raised_error(mock), is_among(*indexes));
  }
  succeed(body, mock);
}

void lower_flaky_instance(Body& body, const Node& mock) {
  count_call(body);
  raise_when(body, retryable_error(mock), calls_below(mock.at("fail_count_per_instance")));
  succeed(body, mock);
}

void lower_flaky_resume_aware(Body& body, const Node& mock) {
  count_call(body);
  const Json failures =
      operation("if", {is_first_run(), mock.integer("fail_first_invocation_count", 0),
                       mock.integer("fail_resumed_invocation_count", 0)});
  raise_when(body, retryable_error(mock), operation("<", {operation("calls"), failures}));
  succeed(body, mock);
}

}  // namespace

Json raised_error(const Node& failure) {
  if (failure.is_text()) {
    return {{"message", failure.text()}};
  }
  Json error = {{"message", failure.text("message", "the mock failed")}};
  copy_members(failure, {"transient"}, error);
  // `node_exception` is what the engine makes of an uncategorised error.
  if (const std::string category = failure.text("category");
      !category.empty() && category != "node_exception") {
    error["category"] = category;
  } else if (failure.flag("transient")) {
    error["category"] = default_transient_category;
  }
  if (const Node* kind = failure.find("exception_kind")) {
    error["type"] = kind->text();
  }
  if (const Node* cause = failure.find("cause")) {
    error["cause"] = raised_error(*cause);
  }
  return error;
}

Family failure_family() {
  return {.directives = {
              {"raises", lower_raises},
              {"flaky", lower_flaky},
              {"flaky_by_index", lower_flaky_by_index},
              {"flaky_per_index", lower_flaky_per_index},
              {"flaky_instance_only", lower_flaky_instance},
              {"flaky_resume_aware", lower_flaky_resume_aware},
          }};
}

}  // namespace conform::plan
