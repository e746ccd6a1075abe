#pragma once

#include "adapter/protocol/json.hpp"

namespace conform::judge {

/// The category of the outermost link of the cause chain that has one and is no carrier, else that
/// of the outermost carrier. Null when there is none.
Json derived_category(const Json& error);

}  // namespace conform::judge
