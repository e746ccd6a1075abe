#pragma once

#include <string>

#include "adapter/reference/llm/mapping.hpp"

namespace conform::llm {

/// Chooses how a request asks for its `response_schema`, and rewrites it for a fallback. Returns
/// the `structured_output_path` of graph-engine §6, which is empty when there is no schema.
std::string choose_output_path(Request& request, const Mapping& mapping, bool native_support);

/// On the `tool_coercion` path: makes the synthetic tool's input the response's content.
void take_coerced_output(Response& response);

/// Sets `parsed`, unless the model called tools. Raises `structured_output_invalid`.
void parse_output(Response& response, const Json& schema);

}  // namespace conform::llm
