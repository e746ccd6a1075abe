#pragma once

#include <vector>

#include "harness/results/timeline.hpp"

namespace conform {

/// A mapping's values, with those of nested mappings under dotted keys. Keys and passwords are
/// hidden, and payloads are left out unless asked for, by schema/rules/shown.yaml.
std::vector<ShownAttribute> shown_attributes(const Json& attributes, bool payloads);

}  // namespace conform
