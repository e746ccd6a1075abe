#pragma once

#include "harness/explore/expected.hpp"

namespace conform::explore {

/// Adds to an `expected` block the spans, or the observations, of each of the invocation's traces.
void expect_trees(Json& block, Surface surface, const Happening& invocation,
                  const Scenario& scenario);

}  // namespace conform::explore
