// The OpenAI-compatible mapping of llm-provider §8.1.

#include <algorithm>

#include "adapter/reference/llm/mapping.hpp"
#include "adapter/reference/provider/errors.hpp"
#include "adapter/reference/provider/wire_json.hpp"

namespace conform::llm {
namespace openai {
namespace {

Json encode_block(const Block& block) {
  if (!block.is_image()) {
    return {{"type", "text"}, {"text", block.value}};
  }
  Json image = {{"url", block.kind == Block::Kind::image_url
                            ? block.value
                            : "data:" + block.media_type + ";base64," + block.value}};
  if (!block.detail.empty()) {
    image["detail"] = block.detail;
  }
  return {{"type", "image_url"}, {"image_url", image}};
}

Json encode_content(const Message& message) {
  if (message.role == Role::assistant) {
    return provider::reported_text(message.plain_text());
  }
  if (message.text) {
    return *message.text;
  }
  Json parts;
  for (const Block& block : message.blocks) {
    if (!block.value.empty()) {
      parts.push_back(encode_block(block));
    }
  }
  return parts;
}

Json encode_message(const Message& message) {
  Json turn = {{"role", role_name(message.role)}, {"content", encode_content(message)}};
  require_remaining_content(!turn["content"].is_null() || !message.tool_calls.empty());
  for (const ToolCall& call : message.tool_calls) {
    const Json function = {{"name", call.name},
                           {"arguments", provider::canonical_text(call.arguments)}};
    turn["tool_calls"].push_back({{"id", call.id}, {"type", "function"}, {"function", function}});
  }
  if (message.role == Role::tool) {
    turn["tool_call_id"] = message.tool_call_id;
  }
  return turn;
}

void encode_tools(const Request& request, Json& body) {
  for (const Tool& tool : request.tools) {
    const Json function = {
        {"name", tool.name}, {"description", tool.description}, {"parameters", tool.parameters}};
    body["tools"].push_back({{"type", "function"}, {"function", function}});
  }
  if (request.tool_choice == "tool") {
    body["tool_choice"] = {{"type", "function"}, {"function", {{"name", request.forced_tool}}}};
  } else if (!request.tool_choice.empty()) {
    body["tool_choice"] = request.tool_choice;
  }
}

/// Strict mode wants every object closed, and every property of it required.
bool allows_strict_mode(const Json& schema) {
  const Json& type = member(schema, "type");
  const Json& required = member(schema, "required");
  const Json& properties = member(schema, "properties");
  if ((std::find(type.begin(), type.end(), "object") != type.end() || properties.is_object()) &&
      member(schema, "additionalProperties") != false) {
    return false;
  }
  for (const auto& property : properties.items()) {
    if (std::find(required.begin(), required.end(), property.key()) == required.end()) {
      return false;
    }
  }
  for (const char* group : {"properties", "$defs", "definitions", "anyOf", "prefixItems"}) {
    if (!std::ranges::all_of(member(schema, group), allows_strict_mode)) {
      return false;
    }
  }
  return !schema.contains("oneOf") && !schema.contains("allOf") && !schema.contains("not") &&
         (!schema.contains("items") || allows_strict_mode(member(schema, "items")));
}

WireRequest encode(const Request& request, const std::string& model) {
  Json body = {{"model", model}};
  for (const Message& message : request.messages) {
    body["messages"].push_back(encode_message(message));
  }
  encode_tools(request, body);
  for (const auto& [name, value] : request.parameters.items()) {
    body[name == "stop_sequences" ? "stop" : name] = value;
  }
  if (!request.response_schema.is_null()) {
    const Json format = {{"name", "response"},
                         {"schema", request.response_schema},
                         {"strict", request.schema_is_enforced}};
    body["response_format"] = {{"type", "json_schema"}, {"json_schema", format}};
  }
  if (request.stream) {
    body["stream"] = true;
    body["stream_options"] = {{"include_usage", true}};
  }

  Json extras = request.extras;
  provider::absorb_extra(extras, "stream", request.stream);
  if (body.contains("stop") && member(extras, "stop").is_string()) {
    extras["stop"] = Json::array({extras["stop"]});
  }
  provider::add_extras(body, extras, {"stop"});
  return {"/v1/chat/completions", body};
}

ToolCall decode_tool_call(const Json& call) {
  const Json& function = member(call, "function");
  const Json arguments = try_parse_json(text_member(function, "arguments")).value_or(Json());
  return {.id = text_member(call, "id"),
          .name = text_member(function, "name"),
          .arguments = arguments.is_object() ? arguments : Json()};
}

/// A refusal stands for the content, unless the model called tools.
std::string refusal_of(const Json& turn) {
  return member(turn, "tool_calls").empty() ? text_member(turn, "refusal") : "";
}

Message decode_message(const Json& turn) {
  Message message;
  const std::string refusal = refusal_of(turn);
  const std::string text = refusal.empty() ? text_member(turn, "content") : refusal;
  const std::string reasoning =
      text_member(turn, "reasoning_content") + text_member(turn, "reasoning");
  if (!reasoning.empty()) {
    message.blocks.push_back({.kind = Block::Kind::thinking, .value = reasoning});
  }
  if (!text.empty() && reasoning.empty()) {
    message.text = text;
  } else if (!text.empty()) {
    message.blocks.push_back({.value = text});
  }
  for (const Json& call : member(turn, "tool_calls")) {
    message.tool_calls.push_back(decode_tool_call(call));
  }
  return message;
}

std::string decode_finish_reason(const Json& choice) {
  if (!refusal_of(member(choice, "message")).empty()) {
    return "content_filter";
  }
  return translate(text_member(choice, "finish_reason"),
                   {{"stop", "stop"},
                    {"length", "length"},
                    {"content_filter", "content_filter"},
                    {"tool_calls", "tool_calls"},
                    {"function_call", "tool_calls"}},
                   "error");
}

Response decode(const Json& body) {
  const Json& choices = member(body, "choices");
  if (!choices.is_array() || choices.empty() || !member(choices[0], "message").is_object()) {
    provider::reject_response("the response has no choices[0].message");
  }
  const Json& usage = member(body, "usage");
  return {.message = decode_message(member(choices[0], "message")),
          .finish_reason = decode_finish_reason(choices[0]),
          .usage = usage_record(member(usage, "prompt_tokens"), member(usage, "completion_tokens"),
                                member(usage, "total_tokens"),
                                member(member(usage, "prompt_tokens_details"), "cached_tokens")),
          .raw = body,
          .parsed = nullptr,
          .id = provider::reported_text(member(body, "id")),
          .model = provider::reported_text(member(body, "model"))};
}

provider::Headers authorize(const std::string& key) {
  return {{"Authorization", "Bearer " + key}};
}

}  // namespace
}  // namespace openai

Mapping openai_mapping() {
  return {.system = "openai",
          .authorize = openai::authorize,
          .encode = openai::encode,
          .decode = openai::decode,
          .assemble = assemble_openai_stream,
          .enforces = openai::allows_strict_mode,
          .stop_key = "stop"};
}

}  // namespace conform::llm
