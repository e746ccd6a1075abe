#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adapter/reference/ensemble/event.hpp"
#include "adapter/reference/observability/otel_sdk.hpp"

namespace conform::ensemble {

/// Turns the events of one run into spans, as AgentEnsemble's design 31 describes. Every parent is
/// found by the event's task index, never from ambient context.
class TracingListener {
 public:
  /// The run's span goes under the span that `traceparent` names, if it names one.
  TracingListener(observability::Tracer& tracer, reference::Scheduler& clock, bool llm_spans,
                  std::string_view traceparent);

  void hear(const Event& event);

  /// Both are for a run or a delegation that has started and not ended.
  [[nodiscard]] std::string trace_id() const;
  [[nodiscard]] std::string traceparent(const Work& delegated) const;

  /// The names of the spans that have started and not ended.
  [[nodiscard]] std::vector<std::string> open_spans() const;

 private:
  void on(const RunStarted& event);
  void on(const RunEnded& event);
  void on(const TaskStarted& event);
  void on(const TaskEnded& event);
  void on(const IterationStarted& event);
  void on(const IterationCompleted& event);
  void on(const IterationFailed& event);
  void on(const ToolCalled& event);
  void on(const DelegationStarted& event);
  void on(const DelegationEnded& event);

  [[nodiscard]] observability::SpanContext parent_for(const Work& work) const;
  observability::Span& open(std::string key, std::string name,
                            std::optional<observability::SpanContext> parent, Json attributes);
  void close(const std::string& key, const reference::ErrorPtr& error);

  observability::Tracer& tracer_;
  reference::Scheduler& clock_;
  bool llm_spans_;
  std::optional<observability::SpanContext> caller_;
  std::map<std::string, observability::Span> open_;
};

}  // namespace conform::ensemble
