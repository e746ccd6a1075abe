#include "adapter/reference/ensemble/run.hpp"

#include <format>
#include <utility>

#include "adapter/reference/observability/telemetry.hpp"
#include "adapter/reference/provider/call.hpp"
#include "adapter/reference/runtime/engine.hpp"

namespace conform::ensemble {
namespace {

using reference::Caught;
using reference::Task;

constexpr const char* delegation_tool = "delegate";

Json tool_declaration(const Json& name, const std::vector<std::string>& parameters) {
  Json properties = Json::object();
  for (const std::string& parameter : parameters) {
    properties[parameter]["type"] = "string";
  }
  return {{"name", name},
          {"description", name},
          {"parameters", {{"type", "object"}, {"properties", std::move(properties)}}}};
}

/// The arguments of an agent's first `complete()` call.
Json opening_request(const Work& work, const Json& agent) {
  Json request;
  request["messages"] = {
      {{"role", "system"}, {"content", std::format("You are {}.", work.role)}},
      {{"role", "user"}, {"content", std::format("## Task\n{}\n", work.description)}}};
  for (const Json& name : agent.at("tools")) {
    request["tools"].push_back(tool_declaration(name, {"input"}));
  }
  if (agent.at("allow_delegation") == true) {
    request["tools"].push_back(tool_declaration(delegation_tool, {"agentRole", "taskDescription"}));
  }
  return request;
}

std::int64_t tokens_of(const Json& usage, std::string_view counter) {
  const Json& count = member(usage, counter);
  return count.is_number() ? count.get<std::int64_t>() : -1;
}

}  // namespace

Run::Run(const Json& ensemble, const reference::Context& context, std::vector<Listener> listeners,
         std::string_view traceparent)
    : ensemble_(ensemble),
      context_(context),
      client_(provider::provider_of(ensemble, context), context),
      listeners_(std::move(listeners)),
      tracing_(context.engine->find<observability::Telemetry>()->private_tracer(),
               context.scheduler(), ensemble.value("llm_spans", true), traceparent),
      answers_(ensemble.at("tasks").size()) {
  if (answers_.empty()) {
    throw reference::PlanError("the plan has an ensemble without tasks");
  }
}

void Run::fire(const Event& event) {
  for (const Listener& listener : listeners_) {
    try {
      listener(event);
    } catch (const reference::Error& error) {
      context_.record("observer_errors", describe(error));
    }
  }
  tracing_.hear(event);
}

const Json& Run::agent(const std::string& role) const {
  const Json& found = member(ensemble_.at("agents"), role);
  if (!found.is_object()) {
    throw reference::PlanError(std::format("the ensemble has no agent \"{}\"", role));
  }
  return found;
}

Work Run::assign(int task_index, const std::string& role, std::string description,
                 std::string_view task_model) const {
  const std::string inherited =
      task_model.empty() ? text_member(ensemble_, "model_name") : std::string(task_model);
  return {.task_index = task_index,
          .role = role,
          .description = std::move(description),
          .model_name = text_member(agent(role), "model_name", inherited)};
}

Task<std::string> Run::execute() {
  const bool parallel = ensemble_.at("workflow") == "parallel";
  fire(RunStarted{context_.scheduler().new_uuid(), parallel ? "PARALLEL" : "SEQUENTIAL",
                  answers_.size()});
  trace_id_ = tracing_.trace_id();
  const Work outside_tasks;
  for (const Json& name : member(ensemble_, "calls_outside_tasks")) {
    co_await call_tool(outside_tasks, name.get_ref<const std::string&>());
  }
  if (parallel) {
    const std::function<Task<>(std::size_t)> task = [this](std::size_t position) {
      return run_task(position);
    };
    co_await context_.scheduler().run_all(answers_.size(), answers_.size(), task);
  } else {
    for (std::size_t position = 0; position < answers_.size() && !first_error_; ++position) {
      co_await run_task(position);
    }
  }
  fire(RunEnded{first_error_});
  for (const std::string& name : tracing_.open_spans()) {
    context_.record("open_spans", name);
  }
  if (first_error_) {
    throw reference::Error("TaskExecutionException", "", "a task of the ensemble failed",
                           Json::object(), first_error_);
  }
  co_return answers_.back();
}

/// Raises no `Error`, so that a failure cancels no other task.
Task<> Run::run_task(std::size_t position) {
  const Json& task = ensemble_.at("tasks").at(position);
  const Work work = assign(static_cast<int>(position) + 1, text_member(task, "agent"),
                           text_member(task, "description"), text_member(task, "model_name"));
  fire(TaskStarted{work});
  const Caught<std::string> answer = co_await reference::caught(react(work));
  fire(TaskEnded{work, answer.error});
  answers_[position] = answer.value.value_or("");
  if (!first_error_) {
    first_error_ = answer.error;
  }
}

/// The mock's script is finite, and a request past its end fails, so the loop needs no limit.
Task<std::string> Run::react(const Work& work) {
  Json request = opening_request(work, agent(work.role));
  for (int index = 0;; ++index) {
    const llm::Message message = co_await iterate(work, index, request);
    if (message.tool_calls.empty()) {
      co_return message.plain_text();
    }
    std::vector<Json> replies(message.tool_calls.size());
    const std::function<Task<>(std::size_t)> call = [&](std::size_t position) {
      return serve(work, message.tool_calls[position], replies[position]);
    };
    co_await context_.scheduler().run_all(replies.size(), replies.size(), call);
    request["messages"].push_back(to_record(message));
    for (Json& reply : replies) {
      request["messages"].push_back(std::move(reply));
    }
  }
}

Task<llm::Message> Run::iterate(const Work& work, int index, const Json& request) {
  fire(IterationStarted{work, index, text_member(client_.identity(), "provider")});
  llm::Attempt attempt = co_await client_.attempt(request, nullptr);
  if (attempt.error) {
    fire(IterationFailed{work, attempt.error});
    throw reference::Error(*attempt.error);
  }
  llm::Response response = std::move(attempt.response).value();
  fire(IterationCompleted{.work = work,
                          .index = index,
                          .tool_requests = response.message.tool_calls.size(),
                          .input_tokens = tokens_of(response.usage, "prompt_tokens"),
                          .output_tokens = tokens_of(response.usage, "completion_tokens")});
  co_return std::move(response.message);
}

Task<> Run::serve(const Work& work, const llm::ToolCall& call, Json& reply) {
  Task<std::string> result =
      call.name == delegation_tool ? delegate(work, call.arguments) : call_tool(work, call.name);
  const std::string content = co_await result;
  reply = {{"role", "tool"}, {"tool_call_id", call.id}, {"content", content}};
}

Task<std::string> Run::call_tool(const Work& work, const std::string& name) {
  const Json& tool = ensemble_.at("tools").at(name);
  const reference::Duration began = context_.scheduler().now();
  co_await context_.scheduler().sleep(reference::from_ms(tool.at("duration_ms").get<double>()));
  const std::string outcome = text_member(tool, "outcome");
  fire(ToolCalled{work, name, outcome, context_.scheduler().now() - began});
  co_return outcome == "SUCCESS" ? "Done." : "Error: " + outcome;
}

/// A delegation is a tool call too. A worker's failure is the call's negative result.
Task<std::string> Run::delegate(const Work& work, const Json& arguments) {
  const Work handed = assign(work.task_index, text_member(arguments, "agentRole"),
                             text_member(arguments, "taskDescription"));
  const reference::Duration began = context_.scheduler().now();
  fire(DelegationStarted{work.role, handed});
  Task<std::string> worker =
      member(agent(handed.role), "remote") == true ? work_remotely(handed) : react(handed);
  const Caught<std::string> answer = co_await reference::caught(std::move(worker));
  fire(DelegationEnded{handed, answer.error});
  fire(ToolCalled{work, delegation_tool, answer.error ? "FAILURE" : "SUCCESS",
                  context_.scheduler().now() - began});
  co_return answer.value ? *answer.value : "Error: " + answer.error->message;
}

Task<std::string> Run::work_remotely(const Work& work) {
  Json theirs = ensemble_;
  theirs.erase("calls_outside_tasks");
  theirs["workflow"] = "sequential";
  theirs["tasks"] = Json::array();
  theirs["tasks"].push_back({{"description", work.description}, {"agent", work.role}});
  Run remote(theirs, context_, {}, tracing_.traceparent(work));
  co_return co_await remote.execute();
}

}  // namespace conform::ensemble
