#include <algorithm>

#include "harness/mock/api.hpp"

namespace conform {
namespace {

Prompt read_converse_request(std::string_view path, const Json& request) {
  return {.model = path_part(path, "/model/", "/"),
          .streamed = path.find("/converse-stream") != std::string_view::npos,
          .text = strings_in(request, {"system", "messages"})};
}

bool read_converse_reply(const Json& document, ModelCall& call) {
  const Json& usage = member(document, "usage");
  note(call.finish_reason, member(document, "stopReason"));
  note(call.usage.output, member(usage, "outputTokens"));
  note_input_beside_cache(call.usage, member(usage, "inputTokens"),
                          member(usage, "cacheReadInputTokens"),
                          member(usage, "cacheWriteInputTokens"));
  const auto note_tool = [&](const Json& block) {
    if (const Json& tool = member(block, "toolUse"); tool.is_object()) {
      call.tool_calls.push_back({text_member(tool, "toolUseId"), text_member(tool, "name")});
    }
  };
  std::ranges::for_each(items_of(below(document, {"output", "message", "content"})), note_tool);
  note_tool(member(document, "start"));
  return document.contains("output") || document.contains("role");
}

}  // namespace

const Api bedrock_converse{.name = "bedrock.converse",
                           .read_request = read_converse_request,
                           .read_reply = read_converse_reply};

}  // namespace conform
