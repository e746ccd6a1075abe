#pragma once

#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "adapter/protocol/json.hpp"

namespace conform {

/// Turns a mapping of lists round, so that each word gives its list's key. It points into `lists`.
absl::flat_hash_map<std::string_view, std::string_view> keys_by_word(const Json& lists);

/// schema/rules/genai.yaml, which has the types and names of OpenTelemetry's GenAI conventions.
const Json& genai_conventions();

/// The name of the type that those conventions give an attribute, or nothing.
std::string_view genai_type_of(std::string_view key);

}  // namespace conform
