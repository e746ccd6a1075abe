#pragma once

#include "harness/explore/scenario.hpp"

namespace conform::explore {

/// Makes the scenario one for which the spec fixes what happens, and writes equal scenarios alike.
/// Each flaky body gets a retry that it reaches without cancelling a sibling. Apart from those
/// retries, this only takes things away.
void normalise(Scenario& scenario);

}  // namespace conform::explore
