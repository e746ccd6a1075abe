// The Anthropic Messages mapping of llm-provider §8.2.

#include <cstdint>
#include <format>

#include "adapter/reference/llm/mapping.hpp"
#include "adapter/reference/provider/errors.hpp"
#include "adapter/reference/provider/wire_json.hpp"

namespace conform::llm {
namespace anthropic {
namespace {

/// Null for a block that only another vendor can have made: Anthropic signs its thinking blocks,
/// and never a text block.
Json encode_block(const Block& block) {
  switch (block.kind) {
    case Block::Kind::text:
      return block.value.empty() ? Json() : Json{{"type", "text"}, {"text", block.value}};
    case Block::Kind::thinking:
      if (block.signature.empty()) {
        return nullptr;
      }
      return {{"type", "thinking"}, {"thinking", block.value}, {"signature", block.signature}};
    case Block::Kind::redacted_thinking:
      return {{"type", "redacted_thinking"}, {"data", block.value}};
    case Block::Kind::image_url:
      return {{"type", "image"}, {"source", {{"type", "url"}, {"url", block.value}}}};
    case Block::Kind::image_inline:
      return {{"type", "image"},
              {"source",
               {{"type", "base64"}, {"media_type", block.media_type}, {"data", block.value}}}};
  }
  return nullptr;
}

Json encode_content(const Message& message) {
  if (message.text && message.tool_calls.empty()) {
    return *message.text;
  }
  Json content;
  for (const Block& block : message.as_blocks()) {
    if (Json entry = encode_block(block); !entry.is_null()) {
      content.push_back(std::move(entry));
    }
  }
  for (const ToolCall& call : message.tool_calls) {
    content.push_back(
        {{"type", "tool_use"}, {"id", call.id}, {"name", call.name}, {"input", call.arguments}});
  }
  require_remaining_content(!content.empty());
  return content;
}

Json encode_turns(const std::vector<Message>& messages) {
  Json turns;
  Role previous = Role::system;
  for (const Message& message : messages) {
    if (message.role == Role::tool) {
      add_tool_result(turns, "content", previous == Role::tool,
                      {{"type", "tool_result"},
                       {"tool_use_id", message.tool_call_id},
                       {"content", message.plain_text()}});
    } else if (message.role != Role::system) {
      turns.push_back({{"role", role_name(message.role)}, {"content", encode_content(message)}});
    }
    previous = message.role;
  }
  return turns;
}

void encode_tools(const Request& request, Json& body) {
  for (const Tool& tool : request.tools) {
    body["tools"].push_back({{"name", tool.name},
                             {"description", tool.description},
                             {"input_schema", tool.parameters}});
  }
  if (!request.tool_choice.empty()) {
    body["tool_choice"]["type"] = request.tool_choice == "required" ? "any" : request.tool_choice;
  }
  if (request.tool_choice == "tool") {
    body["tool_choice"]["name"] = request.forced_tool;
  }
}

void check_parameters(const Json& parameters) {
  if (!parameters.contains("max_tokens")) {
    provider::reject_request("the Anthropic mapping requires max_tokens");
  }
  for (const char* name : {"seed", "frequency_penalty", "presence_penalty"}) {
    if (parameters.contains(name)) {
      provider::reject_request(std::format("Anthropic does not support {}", name));
    }
  }
}

WireRequest encode(const Request& request, const std::string& model) {
  check_parameters(request.parameters);
  Json body = request.parameters;
  body["model"] = model;
  body["messages"] = encode_turns(request.messages);
  if (const std::string system = request.system_text(); !system.empty()) {
    body["system"] = system;
  }
  encode_tools(request, body);
  if (!request.response_schema.is_null()) {
    body["output_config"]["format"] = {{"type", "json_schema"},
                                       {"schema", request.response_schema}};
  }
  if (request.stream) {
    body["stream"] = true;
  }
  Json extras = request.extras;
  provider::absorb_extra(extras, "stream", request.stream);
  provider::add_extras(body, extras, {"stop_sequences"});
  return {"/v1/messages", body};
}

void decode_block(const Json& entry, Message& message) {
  const auto field = [&entry](const char* name) { return text_member(entry, name); };
  const std::string type = field("type");
  Block block{.value = "", .signature = field("signature")};
  if (type == "tool_use") {
    const Json& input = member(entry, "input");
    message.tool_calls.push_back({field("id"), field("name"), input.is_object() ? input : Json()});
    return;
  }
  if (type == "text") {
    block.value = field("text");
  } else if (type == "thinking") {
    block.kind = Block::Kind::thinking;
    block.value = field("thinking");
  } else if (type == "redacted_thinking") {
    block = {.kind = Block::Kind::redacted_thinking, .value = field("data")};
  } else {
    return;
  }
  if (!block.value.empty() || !block.signature.empty()) {
    message.blocks.push_back(std::move(block));
  }
}

Json decode_usage(const Json& usage) {
  const Json input = provider::reported_count(member(usage, "input_tokens"));
  const Json output = provider::reported_count(member(usage, "output_tokens"));
  Json total;
  if (!input.is_null() && !output.is_null()) {
    total = input.get<std::uint64_t>() + output.get<std::uint64_t>();
  }
  return usage_record(input, output, total);
}

Response decode(const Json& body) {
  if (!member(body, "content").is_array()) {
    provider::reject_response("the response has no content list");
  }
  Message message;
  for (const Json& entry : member(body, "content")) {
    decode_block(entry, message);
  }
  return {.message = std::move(message),
          .finish_reason = translate(text_member(body, "stop_reason"),
                                     {{"end_turn", "stop"},
                                      {"stop_sequence", "stop"},
                                      {"pause_turn", "stop"},
                                      {"max_tokens", "length"},
                                      {"tool_use", "tool_calls"},
                                      {"refusal", "content_filter"}},
                                     "error"),
          .usage = decode_usage(member(body, "usage")),
          .raw = body,
          .parsed = nullptr,
          .id = provider::reported_text(member(body, "id")),
          .model = provider::reported_text(member(body, "model"))};
}

provider::Headers authorize(const std::string& key) {
  return {{"x-api-key", key}, {"anthropic-version", "2023-06-01"}};
}

}  // namespace
}  // namespace anthropic

Mapping anthropic_mapping() {
  return {.system = "anthropic",
          .authorize = anthropic::authorize,
          .encode = anthropic::encode,
          .decode = anthropic::decode,
          .assemble = assemble_anthropic_stream,
          .stop_key = "stop_sequences",
          .coerces_tool_call = true};
}

}  // namespace conform::llm
