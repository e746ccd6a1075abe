#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "adapter/reference/ensemble/tracing_listener.hpp"
#include "adapter/reference/llm/client.hpp"

namespace conform::ensemble {

/// One run of an ensemble: its workflow, each agent's ReAct loop, its tools and its delegations.
class Run {
 public:
  /// `ensemble` is a `run_ensemble` action. It and `context` must outlive the run. The listeners
  /// hear each event before the tracing listener does.
  Run(const Json& ensemble, const reference::Context& context, std::vector<Listener> listeners,
      std::string_view traceparent = {});

  /// Gives the last task's answer, or raises the first task's error. Adds the spans that it left
  /// open to the result's `open_spans`.
  reference::Task<std::string> execute();

  /// Empty until the run has started.
  [[nodiscard]] const std::string& trace_id() const { return trace_id_; }

 private:
  void fire(const Event& event);
  [[nodiscard]] const Json& agent(const std::string& role) const;
  [[nodiscard]] Work assign(int task_index, const std::string& role, std::string description,
                            std::string_view task_model = {}) const;

  reference::Task<> run_task(std::size_t position);
  reference::Task<std::string> react(const Work& work);
  reference::Task<llm::Message> iterate(const Work& work, int index, const Json& request);
  reference::Task<> serve(const Work& work, const llm::ToolCall& call, Json& reply);
  reference::Task<std::string> call_tool(const Work& work, const std::string& name);
  reference::Task<std::string> delegate(const Work& work, const Json& arguments);
  reference::Task<std::string> work_remotely(const Work& work);

  const Json& ensemble_;
  const reference::Context& context_;
  llm::Client client_;
  std::vector<Listener> listeners_;
  TracingListener tracing_;
  std::string trace_id_;
  std::vector<std::string> answers_;
  reference::ErrorPtr first_error_;
};

}  // namespace conform::ensemble
