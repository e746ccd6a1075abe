#include "harness/mock/api.hpp"

namespace conform {
namespace {

Prompt read_gemini_request(std::string_view path, const Json& request) {
  return {.model = path_part(path, "/models/", ":"),
          .streamed = path.find(":streamGenerateContent") != std::string_view::npos,
          .text = strings_in(request, {"systemInstruction", "contents", "content", "requests"})};
}

bool read_gemini_reply(const Json& document, ModelCall& call) {
  const Json& candidate = below(document, {"candidates", "0"});
  const Json& usage = member(document, "usageMetadata");
  note(call.response_id, member(document, "responseId"));
  note(call.answering_model, member(document, "modelVersion"));
  note(call.finish_reason, member(candidate, "finishReason"));
  note(call.usage.input, member(usage, "promptTokenCount"));
  note(call.usage.cached, member(usage, "cachedContentTokenCount"));
  note(call.usage.reasoning, member(usage, "thoughtsTokenCount"));
  std::optional<std::int64_t> visible;
  note(visible, member(usage, "candidatesTokenCount"));
  if (visible) {
    call.usage.output = *visible + call.usage.reasoning;
  }
  for (const Json& part : items_of(below(candidate, {"content", "parts"}))) {
    if (const Json& tool = member(part, "functionCall"); tool.is_object()) {
      call.tool_calls.push_back({text_member(tool, "id"), text_member(tool, "name")});
    }
  }
  return candidate.is_object() || document.contains("embedding") || document.contains("embeddings");
}

}  // namespace

const Api gemini_generate{.name = "gemini.generate",
                          .read_request = read_gemini_request,
                          .read_reply = read_gemini_reply};
const Api gemini_embed{.name = "gemini.embed",
                       .operation = Operation::embedding,
                       .read_request = read_gemini_request,
                       .read_reply = read_gemini_reply};

}  // namespace conform
