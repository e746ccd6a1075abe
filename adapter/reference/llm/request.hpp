#pragma once

#include <string>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "adapter/reference/llm/message.hpp"

namespace conform::llm {

struct Tool {
  std::string name;
  std::string description;
  Json parameters;
};

/// The arguments of `complete()`, known to be valid.
struct Request {
  std::vector<Message> messages;
  std::vector<Tool> tools;
  /// `auto`, `required`, `none`, `tool` (which forces `forced_tool`), or empty.
  std::string tool_choice;
  std::string forced_tool;
  /// The declared RuntimeConfig fields that are set.
  Json parameters = Json::object();
  Json extras = Json::object();
  /// Null for free-form output.
  Json response_schema;
  /// Whether the vendor is to hold its output to that schema.
  bool schema_is_enforced = false;
  bool stream = false;

  /// The system messages joined by blank lines, for vendors that take them apart.
  std::string system_text() const;
};

/// Reads `{messages, tools, tool_choice, config, response_schema, stream}` in the spec's shapes.
/// Raises `provider_invalid_request` for what llm-provider §3 to §5 forbid.
Request read_request(const Json& arguments);

/// The declared fields of a RuntimeConfig that are set, each with the type that the spec gives it.
Json declared_parameters(const Json& config);

/// A RuntimeConfig with the set fields and the extras of `changes` laid over it.
Json override_config(Json config, const Json& changes);

}  // namespace conform::llm
