#pragma once

#include <string>
#include <string_view>

namespace conform::spec {

/// The well-known key that `name` is a misspelling of, or an empty string. `assertion` is the key
/// of the list that holds the name. The keys are in `schema/rules/known_keys.yaml`.
std::string misspelt_key(std::string_view name, std::string_view assertion);

}  // namespace conform::spec
