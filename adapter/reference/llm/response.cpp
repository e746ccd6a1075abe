#include "adapter/reference/llm/response.hpp"

#include <algorithm>
#include <format>

#include "adapter/protocol/schema/json_schema.hpp"
#include "adapter/reference/provider/errors.hpp"
#include "adapter/reference/provider/wire_json.hpp"

namespace conform::llm {
namespace {

using provider::reject_response;

void check_tool_call(const ToolCall& call, const std::vector<Tool>& tools) {
  const auto tool = std::ranges::find(tools, call.name, &Tool::name);
  if (tool == tools.end()) {
    reject_response(
        std::format("the model called \"{}\", which is not among the tools", call.name));
  }
  if (call.id.empty() || !call.arguments.is_object()) {
    reject_response(
        std::format("the call of \"{}\" needs an id, and a JSON object of arguments", call.name));
  }
  if (const auto found = json_schema::find_violations(tool->parameters, call.arguments);
      !found.empty()) {
    reject_response(std::format("the arguments of \"{}\" break its schema: {}", call.name,
                                json_schema::describe(found)));
  }
}

}  // namespace

Json usage_record(const Json& prompt, const Json& completion, const Json& total,
                  const Json& cached) {
  return {{"prompt_tokens", provider::reported_count(prompt)},
          {"completion_tokens", provider::reported_count(completion)},
          {"total_tokens", provider::reported_count(total)},
          {"cached_tokens", provider::reported_count(cached)},
          {"cache_creation_tokens", nullptr}};
}

void settle_response(Response& response, const Request& request) {
  Message& message = response.message;
  if (message.as_blocks().empty() && message.tool_calls.empty()) {
    if (response.finish_reason == "stop" || response.finish_reason == "tool_calls") {
      reject_response("the response has neither content nor tool calls");
    }
    message.text = "";
  }
  if (response.finish_reason != "error") {
    for (const ToolCall& call : message.tool_calls) {
      check_tool_call(call, request.tools);
    }
  }
}

Json to_record(const Response& response) {
  return {{"message", to_record(response.message)},
          {"finish_reason", response.finish_reason},
          {"usage", response.usage},
          {"raw", response.raw},
          {"parsed", response.parsed}};
}

}  // namespace conform::llm
