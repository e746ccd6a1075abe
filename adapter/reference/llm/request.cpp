#include "adapter/reference/llm/request.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "adapter/reference/provider/errors.hpp"
#include "adapter/reference/provider/wire_json.hpp"

namespace conform::llm {
namespace {

using provider::reject_request;
using provider::text_of;

void check_conversation(const std::vector<Message>& messages) {
  const auto is_system = [](const Message& message) { return message.role == Role::system; };
  const auto opening = std::ranges::find_if_not(messages, is_system);
  if (opening == messages.end() || opening->role != Role::user) {
    reject_request("a conversation begins with a user message, after any system message");
  }
  if (std::any_of(opening, messages.end(), is_system)) {
    reject_request("a system message may come only at the start");
  }
  if (messages.back().role == Role::assistant) {
    reject_request("the last message is a user or tool message");
  }
  std::set<std::string> requested;
  for (const Message& message : messages) {
    if (message.role == Role::tool && !requested.contains(message.tool_call_id)) {
      reject_request(std::format("no earlier tool call has the id \"{}\"", message.tool_call_id));
    }
    for (const ToolCall& call : message.tool_calls) {
      requested.insert(call.id);
    }
  }
}

bool declares(const std::vector<Tool>& tools, const std::string& name) {
  return std::ranges::find(tools, name, &Tool::name) != tools.end();
}

std::vector<Tool> read_tools(const Json& written) {
  std::vector<Tool> tools;
  for (const Json& entry : written) {
    Tool tool{.name = text_member(entry, "name"),
              .description = text_member(entry, "description"),
              .parameters = member(entry, "parameters")};
    if (tool.name.empty() || !tool.parameters.is_object()) {
      reject_request("a tool needs a name, and a JSON Schema as its parameters");
    }
    if (declares(tools, tool.name)) {
      reject_request(std::format("two tools are named \"{}\"", tool.name));
    }
    tools.push_back(std::move(tool));
  }
  return tools;
}

void read_tool_choice(const Json& choice, Request& request) {
  if (member(choice, "type") == "tool") {
    request.tool_choice = "tool";
    request.forced_tool = text_member(choice, "name");
    if (!declares(request.tools, request.forced_tool)) {
      reject_request(std::format("tool_choice names \"{}\", which is not among the tools",
                                 request.forced_tool));
    }
  } else if (choice == "auto" || choice == "required" || choice == "none") {
    request.tool_choice = text_of(choice);
    if (choice == "required" && request.tools.empty()) {
      reject_request("tool_choice \"required\" needs at least one tool");
    }
  } else if (!choice.is_null()) {
    reject_request(std::format("{} is not a tool_choice", choice.dump()));
  }
}

}  // namespace

std::string Request::system_text() const {
  std::string joined;
  for (const Message& message : messages) {
    if (message.role == Role::system) {
      joined += (joined.empty() ? "" : "\n\n") + message.plain_text();
    }
  }
  return joined;
}

Request read_request(const Json& arguments) {
  Request request;
  for (const Json& message : member(arguments, "messages")) {
    request.messages.push_back(read_message(message));
  }
  check_conversation(request.messages);
  request.tools = read_tools(member(arguments, "tools"));
  read_tool_choice(member(arguments, "tool_choice"), request);

  const Json& config = member(arguments, "config");
  request.parameters = declared_parameters(config);
  if (member(config, "extras").is_object()) {
    request.extras = member(config, "extras");
  }
  request.response_schema = member(arguments, "response_schema");
  if (!request.response_schema.is_null() && member(request.response_schema, "type") != "object") {
    reject_request("a response_schema has type \"object\" at its root");
  }
  request.stream = member(arguments, "stream") == true;
  return request;
}

Json declared_parameters(const Json& config) {
  Json parameters = Json::object();
  for (const auto& [name, value] : config.items()) {
    if (name == "extras" || value.is_null()) {
      continue;
    }
    const bool is_real = value.is_number() && name != "max_tokens" && name != "seed";
    parameters[name] = is_real ? Json(value.get<double>()) : value;
  }
  return parameters;
}

Json override_config(Json config, const Json& changes) {
  config.update(declared_parameters(changes));
  for (const auto& [name, value] : member(changes, "extras").items()) {
    if (!value.is_null()) {
      config["extras"][name] = value;
    }
  }
  return config;
}

}  // namespace conform::llm
