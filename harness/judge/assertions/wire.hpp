#pragma once

#include <string>
#include <vector>

#include "adapter/protocol/json.hpp"

namespace conform::judge {

/// The requests of a block or action, in call and chunk order whatever order they arrived in.
/// Throws std::runtime_error if the body of one repeats a member.
std::vector<Json> sent_requests(const Json& block);

}  // namespace conform::judge
