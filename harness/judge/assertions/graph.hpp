#pragma once

#include <string_view>

#include "harness/judge/assertions/assertions.hpp"

namespace conform::judge {

/// The values that the block's probes of this name recorded, in order.
Json probed(const Json& block, std::string_view name);

/// The one item of `candidates` whose `field` is the one written in the assertion, or else a text
/// that says how many there are. For `<key>_absent_keys` the assertion is the sibling `<key>`.
Json only_one_named(const Reading& reading, const Json& candidates, std::string_view field);

/// The readers of observers.cpp and middleware.cpp, which belong to `graph_assertions`.
std::vector<Reader> observer_readers();
std::vector<Reader> middleware_readers();

}  // namespace conform::judge
