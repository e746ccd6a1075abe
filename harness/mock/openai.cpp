#include "harness/mock/api.hpp"

namespace conform {
namespace {

Prompt read_openai_request(std::string_view path, const Json& request) {
  return {.model = text_member(request, "model", path_part(path, "/deployments/", "/")),
          .streamed = member(request, "stream") == true,
          .text = strings_in(request, {"instructions", "messages", "input"})};
}

bool read_chat_reply(const Json& document, ModelCall& call) {
  const Json& choice = below(document, {"choices", "0"});
  const Json& usage = member(document, "usage");
  note(call.response_id, member(document, "id"));
  note(call.answering_model, member(document, "model"));
  note(call.finish_reason, member(choice, "finish_reason"));
  note(call.usage.input, member(usage, "prompt_tokens"));
  note(call.usage.output, member(usage, "completion_tokens"));
  note(call.usage.cached, below(usage, {"prompt_tokens_details", "cached_tokens"}));
  note(call.usage.reasoning, below(usage, {"completion_tokens_details", "reasoning_tokens"}));
  const Json& message = member(choice, choice.contains("delta") ? "delta" : "message");
  for (const Json& tool : items_of(member(message, "tool_calls"))) {
    if (std::string name = text_member(member(tool, "function"), "name"); !name.empty()) {
      call.tool_calls.push_back({.id = text_member(tool, "id"), .name = std::move(name)});
    }
  }
  return message.is_object() || !items_of(member(document, "data")).empty();
}

bool read_responses_reply(const Json& document, ModelCall& call) {
  const Json& response = document.contains("response") ? member(document, "response") : document;
  const Json& usage = member(response, "usage");
  note(call.response_id, member(response, "id"));
  note(call.answering_model, member(response, "model"));
  if (member(response, "status") == "failed") {
    call.outcome = CallOutcome::stream_error;
  } else if (member(response, "status") != "in_progress") {
    note(call.finish_reason, member(response, "status"));
    note(call.finish_reason, below(response, {"incomplete_details", "reason"}));
  }
  note(call.usage.input, member(usage, "input_tokens"));
  note(call.usage.output, member(usage, "output_tokens"));
  note(call.usage.cached, below(usage, {"input_tokens_details", "cached_tokens"}));
  note(call.usage.reasoning, below(usage, {"output_tokens_details", "reasoning_tokens"}));
  for (const Json& item : items_of(member(response, "output"))) {
    if (member(item, "type") == "function_call") {
      call.tool_calls.push_back({text_member(item, "call_id"), text_member(item, "name")});
    }
  }
  return member(response, "output").is_array();
}

}  // namespace

const Api openai_chat{
    .name = "openai.chat", .read_request = read_openai_request, .read_reply = read_chat_reply};
const Api openai_responses{.name = "openai.responses",
                           .read_request = read_openai_request,
                           .read_reply = read_responses_reply};
const Api openai_embeddings{.name = "openai.embeddings",
                            .operation = Operation::embedding,
                            .read_request = read_openai_request,
                            .read_reply = read_chat_reply};

}  // namespace conform
