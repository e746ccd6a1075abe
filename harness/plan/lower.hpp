#pragma once

#include "harness/plan/lowering.hpp"

namespace conform::plan {

/// The newest release of the spec whose vocabulary is known.
inline constexpr std::string_view spec_version = "0.121.0";

/// Turns a validated case into a plan. Throws fixture::Error.
Lowered lower(const fixture::Case& fixture_case);

/// Lowers every directive that is particular to a family. Defined in families.cpp.
void lower_families(Lowering& lowering);

}  // namespace conform::plan
