#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/explore/scenario.hpp"

namespace conform::explore {

/// For each unit and step, the way down to it in words, such as
/// `/invocation/fan_out several_lanes first last/instance/function first last/body call tool
/// plain`. Baselines match these texts, so a word may be added but not changed. They come in the
/// order of `for_each_placing`.
std::vector<std::string> shapes_of(const Scenario& scenario);

/// The number of units and steps.
std::size_t size_of(const Scenario& scenario);

/// Whether all that `part` has is somewhere in `whole`, and nested in the same order. Calls of
/// different kinds count as the same.
bool holds_part(const Scenario& whole, const Scenario& part);

}  // namespace conform::explore
