#pragma once

#include <string>

#include "adapter/protocol/json.hpp"
#include "harness/explore/scenario.hpp"

namespace conform::explore {

/// The item of a fan-out's instance.
inline std::string item_of(int instance) {
  return "item " + std::to_string(instance);
}

/// The field that holds a fan-out's items, or nothing if its instances are only counted.
std::string items_field(const Unit& fan_out);

/// The state fields of the graph that a unit holds, as a fixture declares them. With a `trail`,
/// each body appends its name to that, and each inner graph hands its own to its parent.
Json state_fields(const Unit& graph, bool with_trail);

}  // namespace conform::explore
