#pragma once

#include "adapter/protocol/json.hpp"
#include "harness/explore/scenario.hpp"

namespace conform::explore {

/// A normalised scenario as a fixture with a `portable_graph`.
Json portable_fixture(const Scenario& scenario);

}  // namespace conform::explore
