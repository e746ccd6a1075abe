#include "adapter/reference/ensemble/tracing_listener.hpp"

#include <utility>

#include "adapter/reference/ensemble/traceparent.hpp"

namespace conform::ensemble {
namespace {

using observability::Span;

constexpr const char* run_key = "run";

std::string task_key(const Work& work) {
  return "task " + std::to_string(work.task_index);
}

/// A worker shares its task's index, so the description tells their iterations apart.
std::string iteration_key(const Work& work) {
  return task_key(work) + " iteration of " + work.description;
}

std::string delegation_key(const Work& work) {
  return task_key(work) + " delegation of " + work.description;
}

/// The agent in both namespaces, or no attribute outside a task.
Json agent_attributes(const Work& work) {
  const Json role = work.role.empty() ? Json() : Json(work.role);
  return {{"agentensemble.agent.role", role}, {"gen_ai.agent.name", role}};
}

std::int64_t whole_ms(reference::Duration duration) {
  return std::chrono::floor<std::chrono::milliseconds>(duration).count();
}

}  // namespace

TracingListener::TracingListener(observability::Tracer& tracer, reference::Scheduler& clock,
                                 bool llm_spans, std::string_view traceparent)
    : tracer_(tracer),
      clock_(clock),
      llm_spans_(llm_spans),
      caller_(parse_traceparent(traceparent)) {}

void TracingListener::hear(const Event& event) {
  std::visit([this](const auto& body) { on(body); }, event);
}

std::string TracingListener::trace_id() const {
  return trace_id_of(open_.at(run_key).context);
}

std::string TracingListener::traceparent(const Work& delegated) const {
  return traceparent_of(open_.at(delegation_key(delegated)).context);
}

std::vector<std::string> TracingListener::open_spans() const {
  std::vector<std::string> names;
  names.reserve(open_.size());
  for (const auto& [key, span] : open_) {
    names.push_back(span.name);
  }
  return names;
}

void TracingListener::on(const RunStarted& event) {
  open(run_key, "ensemble.run", caller_,
       {{"agentensemble.ensemble.name", event.name},
        {"agentensemble.workflow", event.workflow},
        {"agentensemble.total_tasks", event.total_tasks}});
}

void TracingListener::on(const RunEnded& event) {
  open_.at(run_key).attributes["agentensemble.exit_reason"] = event.error ? "ERROR" : "COMPLETED";
  close(run_key, event.error);
}

void TracingListener::on(const TaskStarted& event) {
  Json attributes = agent_attributes(event.work);
  attributes["agentensemble.task.description"] = event.work.description;
  attributes["agentensemble.task.index"] = event.work.task_index;
  open(task_key(event.work), "task.execute", open_.at(run_key).context, std::move(attributes));
}

void TracingListener::on(const TaskEnded& event) {
  close(task_key(event.work), event.error);
}

void TracingListener::on(const IterationStarted& event) {
  if (!llm_spans_) {
    return;
  }
  std::string name = "chat";
  Json attributes = agent_attributes(event.work);
  attributes["gen_ai.operation.name"] = name;
  attributes["agentensemble.llm.iteration_index"] = event.index;
  if (!event.work.model_name.empty()) {
    name += " " + event.work.model_name;
    attributes["gen_ai.request.model"] = event.work.model_name;
    attributes["gen_ai.provider.name"] = event.provider;
  }
  open(iteration_key(event.work), std::move(name), parent_for(event.work), std::move(attributes))
      .kind = Span::Kind::client;
}

void TracingListener::on(const IterationCompleted& event) {
  if (!llm_spans_) {
    return;
  }
  Json& attributes = open_.at(iteration_key(event.work)).attributes;
  if (event.input_tokens >= 0) {
    attributes["gen_ai.usage.input_tokens"] = event.input_tokens;
  }
  if (event.output_tokens >= 0) {
    attributes["gen_ai.usage.output_tokens"] = event.output_tokens;
  }
  attributes["agentensemble.llm.response_type"] = event.response_type();
  attributes["agentensemble.llm.tool_request_count"] = event.tool_requests;
  close(iteration_key(event.work), nullptr);
}

void TracingListener::on(const IterationFailed& event) {
  if (llm_spans_) {
    close(iteration_key(event.work), event.error);
  }
}

void TracingListener::on(const ToolCalled& event) {
  const reference::Timestamp end = clock_.timestamp();
  Span span = tracer_.start("tool.execute", parent_for(event.work), end - event.duration);
  span.attributes = agent_attributes(event.work);
  span.attributes["agentensemble.tool.name"] = event.name;
  span.attributes["gen_ai.tool.name"] = event.name;
  span.attributes["agentensemble.tool.outcome"] = event.outcome;
  span.attributes["agentensemble.duration_ms"] = whole_ms(event.duration);
  span.status = event.outcome == "ERROR" ? Span::Status::error : Span::Status::ok;
  tracer_.end(span, end);
}

void TracingListener::on(const DelegationStarted& event) {
  open(delegation_key(event.work), "network.delegate", parent_for(event.work),
       {{"agentensemble.delegation.target", event.work.role},
        {"agentensemble.task.description", event.work.description}})
      .kind = Span::Kind::client;
}

void TracingListener::on(const DelegationEnded& event) {
  close(delegation_key(event.work), event.error);
}

observability::SpanContext TracingListener::parent_for(const Work& work) const {
  const auto task = open_.find(task_key(work));
  return (task != open_.end() ? task->second : open_.at(run_key)).context;
}

Span& TracingListener::open(std::string key, std::string name,
                            std::optional<observability::SpanContext> parent, Json attributes) {
  Span span = tracer_.start(std::move(name), parent, clock_.timestamp());
  span.attributes = std::move(attributes);
  return open_[std::move(key)] = std::move(span);
}

void TracingListener::close(const std::string& key, const reference::ErrorPtr& error) {
  const reference::Timestamp end = clock_.timestamp();
  Span& span = open_.at(key);
  span.attributes["agentensemble.duration_ms"] = whole_ms(end - span.start);
  span.status = Span::Status::ok;
  if (error) {
    span.fail(error->message, error->type, error->message, end);
  }
  tracer_.end(span, end);
  open_.erase(key);
}

}  // namespace conform::ensemble
