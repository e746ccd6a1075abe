#include <algorithm>

#include "harness/mock/api.hpp"

namespace conform {
namespace {

Prompt read_anthropic_request(std::string_view path, const Json& request) {
  return {.model = text_member(request, "model", path_part(path, "/models/", ":")),
          .streamed = member(request, "stream") == true,
          .text = strings_in(request, {"system", "messages"})};
}

bool read_anthropic_reply(const Json& document, ModelCall& call) {
  const Json& message = document.contains("message") ? member(document, "message") : document;
  const Json& usage = member(message, "usage");
  note(call.response_id, member(message, "id"));
  note(call.answering_model, member(message, "model"));
  note(call.finish_reason, member(message, "stop_reason"));
  note(call.finish_reason, below(document, {"delta", "stop_reason"}));
  note(call.usage.output, member(usage, "output_tokens"));
  note_input_beside_cache(call.usage, member(usage, "input_tokens"),
                          member(usage, "cache_read_input_tokens"),
                          member(usage, "cache_creation_input_tokens"));
  const auto note_tool = [&](const Json& block) {
    if (member(block, "type") == "tool_use") {
      call.tool_calls.push_back({text_member(block, "id"), text_member(block, "name")});
    }
  };
  std::ranges::for_each(items_of(member(message, "content")), note_tool);
  note_tool(member(document, "content_block"));
  return member(message, "content").is_array();
}

}  // namespace

const Api anthropic_messages{.name = "anthropic.messages",
                             .read_request = read_anthropic_request,
                             .read_reply = read_anthropic_reply};

}  // namespace conform
