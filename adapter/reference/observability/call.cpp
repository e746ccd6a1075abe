#include "adapter/reference/observability/call.hpp"

#include <array>

namespace conform::observability {
namespace {

struct CallEvents {
  Call::Kind kind;
  std::string_view success;
  std::string_view failure;
};

constexpr std::array<CallEvents, 4> call_events{{
    {Call::Kind::llm, "LlmCompletionEvent", "LlmFailedEvent"},
    {Call::Kind::embedding, "EmbeddingEvent", "EmbeddingFailedEvent"},
    {Call::Kind::rerank, "RerankEvent", "RerankFailedEvent"},
    {Call::Kind::tool, "ToolCallEvent", "ToolCallFailedEvent"},
}};

}  // namespace

std::optional<Call::Kind> Call::kind_of(const reference::TypedEvent& event) {
  for (const CallEvents& events : call_events) {
    if (event.type == events.success || event.type == events.failure) {
      return events.kind;
    }
  }
  return std::nullopt;
}

std::optional<Call> Call::of(const reference::Event& event) {
  const auto* typed = event.as<reference::TypedEvent>();
  const std::optional<Kind> kind = typed != nullptr ? kind_of(*typed) : std::nullopt;
  if (!kind) {
    return std::nullopt;
  }
  Call call;
  call.kind = *kind;
  call.failed = typed->type == call_events.at(static_cast<std::size_t>(*kind)).failure;
  call.retried = typed->internal;
  call.fields = typed->fields;
  call.fields.update(typed->detail);
  const Json& latency = call["latency_ms"];
  call.end = event.time;
  call.start = event.time - reference::from_ms(latency.is_number() ? latency.get<double>() : 0);
  return call;
}

}  // namespace conform::observability
