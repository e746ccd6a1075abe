// The Gemini mapping of llm-provider §8.3.

#include <format>
#include <map>

#include "adapter/reference/llm/mapping.hpp"
#include "adapter/reference/provider/errors.hpp"
#include "adapter/reference/provider/wire_json.hpp"

namespace conform::llm {
namespace gemini {
namespace {

using provider::text_of;

std::string media_type_of_url(const std::string& url) {
  const std::string path = url.substr(0, url.find_first_of("?#"));
  return translate(path.substr(path.rfind('.') + 1),
                   {{"png", "image/png"}, {"webp", "image/webp"}, {"gif", "image/gif"}},
                   "image/jpeg");
}

Json with_signature(Json part, const std::string& signature) {
  if (!signature.empty()) {
    part["thoughtSignature"] = signature;
  }
  return part;
}

/// Null for a redacted block, which only another vendor can have made.
Json encode_block(const Block& block) {
  switch (block.kind) {
    case Block::Kind::text:
      return with_signature({{"text", block.value}}, block.signature);
    case Block::Kind::thinking:
      return with_signature({{"text", block.value}, {"thought", true}}, block.signature);
    case Block::Kind::image_url:
      return {
          {"fileData", {{"mimeType", media_type_of_url(block.value)}, {"fileUri", block.value}}}};
    case Block::Kind::image_inline:
      return {{"inlineData", {{"mimeType", block.media_type}, {"data", block.value}}}};
    case Block::Kind::redacted_thinking:
      break;
  }
  return nullptr;
}

Json encode_parts(const Message& message) {
  Json parts;
  for (const Block& block : message.as_blocks()) {
    if (Json part = encode_block(block); !part.is_null()) {
      parts.push_back(std::move(part));
    }
  }
  for (const ToolCall& call : message.tool_calls) {
    const Json function = {{"name", call.name}, {"id", call.id}, {"args", call.arguments}};
    parts.push_back(with_signature({{"functionCall", function}}, call.signature));
  }
  require_remaining_content(!parts.empty());
  return parts;
}

Json encode_turns(const std::vector<Message>& messages) {
  Json turns;
  Role previous = Role::system;
  std::map<std::string, std::string> tool_of_call;
  for (const Message& message : messages) {
    if (message.role == Role::tool) {
      const Json result = {{"name", tool_of_call[message.tool_call_id]},
                           {"id", message.tool_call_id},
                           {"response", {{"result", message.plain_text()}}}};
      add_tool_result(turns, "parts", previous == Role::tool, {{"functionResponse", result}});
    } else if (message.role != Role::system) {
      turns.push_back({{"role", message.role == Role::user ? "user" : "model"},
                       {"parts", encode_parts(message)}});
    }
    for (const ToolCall& call : message.tool_calls) {
      tool_of_call[call.id] = call.name;
    }
    previous = message.role;
  }
  return turns;
}

void encode_tools(const Request& request, Json& body) {
  for (const Tool& tool : request.tools) {
    body["tools"][0]["functionDeclarations"].push_back(
        {{"name", tool.name}, {"description", tool.description}, {"parameters", tool.parameters}});
  }
  if (request.tool_choice.empty()) {
    return;
  }
  Json& calling = body["toolConfig"]["functionCallingConfig"];
  calling["mode"] = translate(request.tool_choice, {{"auto", "AUTO"}, {"none", "NONE"}}, "ANY");
  if (request.tool_choice == "tool") {
    calling["allowedFunctionNames"].push_back(request.forced_tool);
  }
}

Json encode_generation(const Request& request) {
  Json generation = Json::object();
  for (const auto& [name, value] : request.parameters.items()) {
    generation[translate(name,
                         {{"top_p", "topP"},
                          {"max_tokens", "maxOutputTokens"},
                          {"stop_sequences", "stopSequences"},
                          {"frequency_penalty", "frequencyPenalty"},
                          {"presence_penalty", "presencePenalty"}},
                         name)] = value;
  }
  if (!request.response_schema.is_null()) {
    generation["responseMimeType"] = "application/json";
    generation["responseJsonSchema"] = request.response_schema;
  }
  provider::add_extras(generation, request.extras, {"stopSequences"});
  return generation;
}

WireRequest encode(const Request& request, const std::string& model) {
  Json body = {{"contents", encode_turns(request.messages)}};
  if (const std::string system = request.system_text(); !system.empty()) {
    body["systemInstruction"]["parts"][0]["text"] = system;
  }
  encode_tools(request, body);
  if (const Json generation = encode_generation(request); !generation.empty()) {
    body["generationConfig"] = generation;
  }
  const char* method = request.stream ? "streamGenerateContent?alt=sse" : "generateContent";
  return {std::format("/v1beta/models/{}:{}", model, method), body};
}

void decode_part(const Json& part, Message& message) {
  const std::string signature = text_member(part, "thoughtSignature");
  const Json& text = member(part, "text");
  if (const Json& call = member(part, "functionCall"); call.is_object()) {
    // Older models give their calls no id, and leave out empty arguments.
    const Json id = call.value("id", Json(std::format("call_{}", message.tool_calls.size())));
    const Json arguments = call.value("args", Json::object());
    message.tool_calls.push_back({text_of(id), text_member(call, "name"),
                                  arguments.is_object() ? arguments : Json(), signature});
  } else if (text.is_string() && (!text_of(text).empty() || !signature.empty())) {
    const bool thought = member(part, "thought") == true;
    message.blocks.push_back(
        {thought ? Block::Kind::thinking : Block::Kind::text, text_of(text), signature});
  }
}

std::string decode_finish_reason(const Json& reason) {
  return translate(text_of(reason),
                   {{"STOP", "stop"},
                    {"MAX_TOKENS", "length"},
                    {"SAFETY", "content_filter"},
                    {"RECITATION", "content_filter"},
                    {"BLOCKLIST", "content_filter"},
                    {"PROHIBITED_CONTENT", "content_filter"},
                    {"SPII", "content_filter"}},
                   "error");
}

Response decode(const Json& body) {
  const Json& usage = member(body, "usageMetadata");
  Response response;
  response.raw = body;
  response.id = provider::reported_text(member(body, "responseId"));
  response.model = provider::reported_text(member(body, "modelVersion"));
  response.usage =
      usage_record(member(usage, "promptTokenCount"), member(usage, "candidatesTokenCount"),
                   member(usage, "totalTokenCount"), member(usage, "cachedContentTokenCount"));

  const Json& candidates = member(body, "candidates");
  if (!candidates.is_array() || candidates.empty()) {
    if (!member(body, "promptFeedback").contains("blockReason")) {
      provider::reject_response("the response has no candidates");
    }
    response.finish_reason = "content_filter";
    return response;
  }
  for (const Json& part : member(member(candidates[0], "content"), "parts")) {
    decode_part(part, response.message);
  }
  response.finish_reason = response.message.tool_calls.empty()
                               ? decode_finish_reason(member(candidates[0], "finishReason"))
                               : "tool_calls";
  return response;
}

provider::Headers authorize(const std::string& key) {
  return {{"x-goog-api-key", key}};
}

}  // namespace
}  // namespace gemini

Mapping gemini_mapping() {
  return {.system = "gemini",
          .authorize = gemini::authorize,
          .encode = gemini::encode,
          .decode = gemini::decode,
          .assemble = assemble_gemini_stream,
          .stop_key = "stopSequences",
          .catalogue = "/v1beta/models",
          .forbids_content = true};
}

}  // namespace conform::llm
