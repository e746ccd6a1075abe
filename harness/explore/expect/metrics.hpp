#pragma once

#include "harness/explore/expected.hpp"

namespace conform::explore {

/// Every recording that the invocation's calls give (observability §11.2 and §11.3).
Json expected_metrics(const Happening& invocation, const Scenario& scenario);

}  // namespace conform::explore
