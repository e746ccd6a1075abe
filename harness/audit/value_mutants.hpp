#pragma once

#include "harness/audit/audit.hpp"

namespace conform::audit {

/// Changes each expected value in turn. Returns the assertions that say that something is absent,
/// or that switch a check on: no change of theirs need fail, so the evidence must be damaged for
/// them.
std::vector<const fixture::Node*> mutate_values(const judge::PreparedCase& prepared,
                                                const Json& view, Findings& findings);

}  // namespace conform::audit
