#pragma once

#include "harness/judge/match/pattern.hpp"
#include "harness/plan/lowering.hpp"

namespace conform::judge {

/// Compiles the assertions of a validated case that the scopes cover, and marks them consumed.
/// Throws fixture::Error.
Expectations read_expectations(const fixture::Node& source, const std::vector<plan::Scope>& scopes);

}  // namespace conform::judge
