#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "adapter/protocol/json.hpp"

namespace conform::plan {

/// The action that `<from NAME suspended outcome>` means when it is written for the action at
/// `current`: the earlier one of that name, or the one just before for the name `previous`.
std::optional<std::size_t> suspended_turn(std::string_view placeholder, const Json& actions,
                                          std::size_t current);

}  // namespace conform::plan
