#pragma once

#include "harness/audit/audit.hpp"

namespace conform::audit {

/// Looks for damage to the evidence that each assertion of a block, each query and each of
/// `absences` reports as a mismatch of its own.
void damage_evidence(const judge::PreparedCase& prepared, Json view,
                     const std::vector<const fixture::Node*>& absences, Findings& findings);

}  // namespace conform::audit
