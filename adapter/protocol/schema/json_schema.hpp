#pragma once

#include <string>
#include <vector>

#include "adapter/protocol/json.hpp"

namespace conform::json_schema {

/// A failing assertion of a schema.
struct Violation {
  /// A JSON Pointer into the instance, in URI fragment form: `#`, `#/rows/2`, `#/first%20name`.
  std::string location;
  /// The keyword that failed, and what it asked for.
  std::string constraint;
};

/// Every violation of a JSON Schema (draft 2020-12), located as llm-provider §7 says. References
/// are JSON Pointers into the same document; `format` and `unevaluated*` are not asserted.
std::vector<Violation> find_violations(const Json& schema, const Json& instance);

/// All the violations, as one message.
std::string describe(const std::vector<Violation>& violations);

}  // namespace conform::json_schema
