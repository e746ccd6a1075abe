#include "adapter/reference/llm/events.hpp"

#include <utility>

#include "adapter/reference/observability/telemetry.hpp"
#include "adapter/reference/prompts/active_prompt.hpp"
#include "adapter/reference/provider/wire_json.hpp"
#include "adapter/reference/runtime/engine.hpp"

namespace conform::llm {
namespace {

Json request_side(const Attempt& attempt) {
  const Json& extras = member(attempt.config, "extras");
  return {{"input_messages", redact_images(attempt.messages)},
          {"request_params", declared_parameters(attempt.config)},
          {"request_extras", extras.is_object() ? extras : Json::object()},
          {"structured_output_path", provider::reported_text(attempt.output_path)}};
}

Json response_side(const Attempt& attempt) {
  const Response response = attempt.response.value_or(Response{});
  const std::string text = response.message.plain_text();
  const bool has_content =
      attempt.response && (!text.empty() || response.message.tool_calls.empty());
  Json fields = {{"response_id", response.id},
                 {"response_model", response.model},
                 {"usage", response.usage},
                 {"finish_reason", provider::reported_text(response.finish_reason)},
                 {"output_content", has_content ? Json(text) : Json()}};
  if (!attempt.error) {
    fields["output_tool_calls"] = to_record(response.message.tool_calls);
  }
  return fields;
}

/// Constrained decoding that ran to its end cannot give anything but a JSON object, so other
/// content shows that the constraint did not bind (observability §5.5.7).
bool schema_was_not_honored(const Attempt& attempt) {
  return attempt.error && attempt.response && attempt.output_path == "native" &&
         attempt.response->finish_reason == "stop" && !attempt.response->parsed.is_object() &&
         !attempt.has_stop_sequence;
}

void warn_of_schema(const reference::Context& context, const Json& fields, int attempt_index) {
  context.engine->find<observability::Telemetry>()->log(
      context, {.level = "WARNING",
                .body = "the provider did not honor the response_schema",
                .event_name = "openarmature.structured_output.schema_not_honored",
                .attributes = {{"openarmature.llm.provider", member(fields, "provider")},
                               {"openarmature.llm.model", member(fields, "model")},
                               {"openarmature.llm.call_id", member(fields, "call_id")},
                               {"openarmature.llm.attempt_index", attempt_index}}});
}

}  // namespace

CallEvents::CallEvents(const reference::Context& context, Json identity)
    : context_(context), call_(context), identity_(std::move(identity)) {}

void CallEvents::token(const Delta& delta) {
  Json fields = identity_;
  fields.update({{"chunk_index", tokens_++}, {"delta_kind", delta.kind}, {"delta", delta.text}});
  context_.dispatch(call_.event("LlmTokenEvent", std::move(fields)));
}

void CallEvents::attempted(const Attempt& attempt, int index, const std::string& retry_reason,
                           bool last) const {
  reference::TypedEvent event =
      call_.outcome(attempt.error ? "LlmFailedEvent" : "LlmCompletionEvent", identity_);
  event.internal = !last;
  event.detail = {{"call_attempt_index", index},
                  {"retry_reason", provider::reported_text(retry_reason)},
                  {"latency_ms", reference::to_ms(attempt.latency)}};
  event.fields.update(request_side(attempt));
  event.fields.update(response_side(attempt));
  event.fields["token_budget"] = reference::active_token_budget(context_);
  reference::add_active_prompt(context_, event);
  if (attempt.error) {
    provider::add_failure(event, *attempt.error);
  }
  if (schema_was_not_honored(attempt)) {
    warn_of_schema(context_, event.fields, index);
  }
  context_.dispatch(std::move(event));
}

}  // namespace conform::llm
