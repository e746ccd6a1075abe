#pragma once

#include "harness/judge/match/observed_values.hpp"
#include "harness/judge/match/pairing.hpp"
#include "harness/judge/match/pattern.hpp"

namespace conform::judge {

/// The pairing problem of a list, without `fits`. In a long list an entry's candidates are only the
/// items that agree with its literals, so that thousands of siblings pair in linear time.
PairingProblem candidate_groups(const Pattern& list, Observed items, const ObservedValues& values);

}  // namespace conform::judge
