#pragma once

#include <cstdint>
#include <optional>

#include "harness/baseline/baseline.hpp"
#include "harness/explore/repertoire.hpp"

namespace conform::explore {

/// The `index`th scenario of a seed. It depends on nothing but the arguments, and checks nothing
/// that the baseline leaves unchecked for its shapes. Throws std::runtime_error if that leaves
/// nothing to draw.
Scenario generate(const Repertoire& repertoire, const Baseline& baseline, std::uint64_t seed,
                  std::uint64_t index);

/// The scenario without the checks that the baseline rules out for its shapes, or nothing if it may
/// not be run at all.
std::optional<Scenario> as_allowed(Scenario scenario, const Baseline& baseline);

}  // namespace conform::explore
