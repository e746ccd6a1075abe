#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "harness/explore/oracle.hpp"

namespace conform::explore {

/// What an engine shows of an invocation. `none` stands for the case as a whole.
enum class Surface : std::uint8_t { spans, observations, events, none };

/// For each surface, what its entries stand for, in the order written. A Langfuse trace is the
/// first of its entries.
using Actors = std::array<std::vector<Actor>, 3>;

/// The `expected` block of a fixture. Its `observers` are named for the type that each collects.
Json write_expected(const Scenario& scenario, const Happening& invocation, Actors& actors);

}  // namespace conform::explore
