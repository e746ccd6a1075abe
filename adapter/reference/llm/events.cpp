#include "adapter/reference/llm/events.hpp"

#include <utility>

#include "adapter/reference/prompts/active_prompt.hpp"
#include "adapter/reference/provider/wire_json.hpp"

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
  context_.dispatch(std::move(event));
}

}  // namespace conform::llm
