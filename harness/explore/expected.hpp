#pragma once

#include <cstdint>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "harness/explore/oracle.hpp"

namespace conform::explore {

/// What an engine shows of an invocation. `none` stands for the case as a whole.
enum class Surface : std::uint8_t { spans, observations, events, none };

/// What the entries of the trees and of the lists of events stand for, in the order written. A
/// Langfuse trace is an entry too.
using Actors = std::vector<Actor>;

/// The `expected` block of a fixture. Its `observers` are named for the type that each collects.
Json write_expected(const Scenario& scenario, const Happening& invocation, Actors& actors);

}  // namespace conform::explore
