#include "adapter/reference/llm/structured_output.hpp"

#include <algorithm>
#include <format>

#include "adapter/protocol/schema/json_schema.hpp"
#include "adapter/reference/provider/errors.hpp"
#include "adapter/reference/provider/wire_json.hpp"

namespace conform::llm {
namespace {

constexpr const char* synthetic_tool = "structured_output";

void add_schema_directive(std::vector<Message>& messages, const Json& schema) {
  const std::string directive = "Answer with only a JSON object that satisfies this JSON Schema: " +
                                provider::canonical_text(schema);
  if (messages.front().role == Role::system) {
    messages.front().text = messages.front().plain_text() + "\n\n" + directive;
  } else {
    messages.insert(messages.begin(), Message{.role = Role::system, .text = directive});
  }
}

}  // namespace

std::string choose_output_path(Request& request, const Mapping& mapping, bool native_support) {
  if (request.response_schema.is_null()) {
    return {};
  }
  if (native_support) {
    request.schema_is_enforced = mapping.enforces(request.response_schema);
    return request.schema_is_enforced ? "native" : "native_unenforced";
  }
  const Json schema = std::exchange(request.response_schema, nullptr);
  if (mapping.coerces_tool_call && request.tools.empty()) {
    request.tools.push_back({synthetic_tool, "Gives the answer in its required form.", schema});
    request.tool_choice = "tool";
    request.forced_tool = synthetic_tool;
    return "tool_coercion";
  }
  add_schema_directive(request.messages, schema);
  return "prompt_augmentation";
}

void take_coerced_output(Response& response) {
  const auto& calls = response.message.tool_calls;
  const auto call = std::ranges::find(calls, synthetic_tool, &ToolCall::name);
  if (call == calls.end() || call->arguments.is_null()) {
    return;
  }
  response.message = {.blocks = {Block{.value = json_text(call->arguments)}}};
  if (response.finish_reason == "tool_calls") {
    response.finish_reason = "stop";
  }
}

void parse_output(Response& response, const Json& schema) {
  if (schema.is_null() || response.finish_reason == "tool_calls") {
    return;
  }
  const std::string content = response.message.plain_text();
  std::string problem;
  try {
    response.parsed = parse_json(content);
    problem = json_schema::describe(json_schema::find_violations(schema, response.parsed));
  } catch (const JsonError& error) {
    problem = std::format("the content is not well-formed JSON: {}", error.what());
  }
  if (!problem.empty()) {
    throw provider::error_of("structured_output_invalid", problem,
                             {{"response_schema", schema},
                              {"output_content", content},
                              {"error_message", problem},
                              {"finish_reason", response.finish_reason},
                              {"usage", response.usage}});
  }
}

}  // namespace conform::llm
