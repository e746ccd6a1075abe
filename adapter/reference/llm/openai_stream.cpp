// The OpenAI-compatible stream of llm-provider §8.1.6.

#include <map>

#include "adapter/reference/llm/mapping.hpp"

namespace conform::llm {
namespace {

/// `choices[0]` of the atomic response, as its deltas build it.
class StreamedChoice {
 public:
  void add(const Json& choice, Assembly& assembly) {
    const Json& delta = member(choice, "delta");
    const char* reasoning =
        member(delta, "reasoning_content").is_string() ? "reasoning_content" : "reasoning";
    add_text(delta, reasoning, "reasoning", assembly);
    add_text(delta, "content", "content", assembly);
    add_text(delta, "refusal", "content", assembly);
    for (const Json& piece : member(delta, "tool_calls")) {
      add_tool_call(piece);
    }
    if (!member(choice, "finish_reason").is_null()) {
      finish_reason_ = member(choice, "finish_reason");
    }
  }

  bool finished() const { return !finish_reason_.is_null(); }

  Json whole() const {
    Json message = message_;
    for (const auto& [index, call] : tool_calls_) {
      message["tool_calls"].push_back(call);
    }
    return {{"index", 0}, {"message", message}, {"finish_reason", finish_reason_}};
  }

 private:
  void add_text(const Json& delta, const char* field, const char* kind, Assembly& assembly) {
    if (const Json& piece = member(delta, field); piece.is_string()) {
      append_text(message_[field], piece);
      assembly.add_delta(kind, piece);
    }
  }

  void add_tool_call(const Json& piece) {
    Json& call = tool_calls_[member(piece, "index")];
    if (member(piece, "id").is_string() && !member(call, "id").is_string()) {
      call["id"] = member(piece, "id");
    }
    call["type"] = "function";
    for (const char* field : {"name", "arguments"}) {
      append_text(call["function"][field], member(member(piece, "function"), field));
    }
  }

  Json message_ = {{"role", "assistant"}, {"content", nullptr}};
  std::map<Json, Json> tool_calls_;
  Json finish_reason_;
};

}  // namespace

Assembly assemble_openai_stream(const std::vector<provider::ServerEvent>& events) {
  Assembly assembly;
  StreamedChoice choice;
  bool done = false;
  for (const provider::ServerEvent& event : events) {
    done = event.data == "[DONE]";
    if (done) {
      break;
    }
    const Json chunk = event_object(event);
    if (const Json& error = member(chunk, "error"); error.is_object()) {
      const Json& code = member(error, "code");
      assembly.fail(code.is_number_integer() && code >= 400 ? code.get<int>() : 500, chunk);
      return assembly;
    }
    for (const auto& [field, value] : chunk.items()) {
      if (!value.is_null()) {
        assembly.body[field] = value;
      }
    }
    if (const Json& choices = member(chunk, "choices"); !choices.empty()) {
      choice.add(choices.front(), assembly);
    }
  }
  assembly.body["choices"] = Json::array({choice.whole()});
  if (!done && !choice.finished()) {
    assembly.cut_off("a finish_reason");
  }
  return assembly;
}

}  // namespace conform::llm
