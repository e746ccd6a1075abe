#include "adapter/reference/capability.hpp"

#include "adapter/reference/ensemble/run.hpp"
#include "adapter/reference/runtime/engine.hpp"

namespace conform::ensemble {
namespace {

Json work_fields(const Work& work) {
  return {{"agent_role", work.role},
          {"task_description", work.description},
          {"task_index", work.task_index}};
}

/// Adds the event to a result's `listener`, if it is of a kind that the protocol reports.
void record_event(const Event& event, Json& heard) {
  if (const auto* started = std::get_if<IterationStarted>(&event)) {
    Json& fields = heard["iterations_started"].emplace_back(work_fields(started->work));
    fields["iteration_index"] = started->index;
  } else if (const auto* completed = std::get_if<IterationCompleted>(&event)) {
    Json& fields = heard["iterations_completed"].emplace_back(work_fields(completed->work));
    fields["iteration_index"] = completed->index;
    fields["response_type"] = completed->response_type();
    fields["input_tokens"] = completed->input_tokens;
    fields["output_tokens"] = completed->output_tokens;
  } else if (const auto* delegation = std::get_if<DelegationStarted>(&event)) {
    Json& fields = heard["delegations_started"].emplace_back(work_fields(delegation->work));
    fields["agent_role"] = delegation->delegator;
    fields["worker_role"] = delegation->work.role;
  } else if (const auto* call = std::get_if<ToolCalled>(&event)) {
    heard["tool_calls"].push_back({{"tool_name", call->name},
                                   {"agent_role", call->work.role},
                                   {"task_index", call->work.task_index},
                                   {"outcome", call->outcome}});
  }
}

void fail_on_purpose(const Event& /*event*/) {
  throw reference::Error("IllegalStateException", "", "the listener fails on purpose");
}

reference::Task<> run_ensemble(const Json& action, reference::Context& context) {
  context.result()["open_spans"] = Json::array();
  for (const char* kind :
       {"iterations_started", "iterations_completed", "delegations_started", "tool_calls"}) {
    context.result()["listener"][kind] = Json::array();
  }
  std::vector<Listener> listeners;
  if (member(action, "failing_listener") == true) {
    listeners.emplace_back(fail_on_purpose);
  }
  listeners.emplace_back(
      [&context](const Event& event) { record_event(event, context.result()["listener"]); });
  Run run(action, context, std::move(listeners));
  co_await run.execute();
  context.result()["reported_trace_id"] = run.trace_id();
}

}  // namespace
}  // namespace conform::ensemble

namespace conform::reference {

Capability ensemble_capability() {
  return {.features = {"ensemble", "ensemble.event_task_index", "ensemble.unknown_task",
                       "ensemble.tool_error", "ensemble.llm_spans", "ensemble.model_name",
                       "ensemble.remote_worker"},
          .install = [](Engine& engine) {
            engine.extensions().actions["run_ensemble"] = ensemble::run_ensemble;
          }};
}

}  // namespace conform::reference
