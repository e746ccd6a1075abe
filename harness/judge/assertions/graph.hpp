#pragma once

#include <string_view>

#include "harness/judge/assertions.hpp"

namespace conform::judge {

/// The values that the block's probes of this name recorded, in order.
Json probed(const Json& block, std::string_view name);

/// The readers of observers.cpp and middleware.cpp, which belong to `graph_assertions`.
std::vector<Reader> observer_readers();
std::vector<Reader> middleware_readers();

}  // namespace conform::judge
