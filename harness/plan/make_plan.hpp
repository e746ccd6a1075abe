#pragma once

#include "harness/plan/lowering.hpp"

namespace conform::plan {

/// The newest release of the spec whose vocabulary is known.
inline constexpr std::string_view spec_version = "0.121.0";

/// Throws `version_unsupported` for a case that is written for a later release. It comes before
/// validation, since such a case is likely to hold unknown keys too.
void require_known_version(const Node& source);

/// Turns a validated case into a plan. Throws fixture::Error. The case is left as it was, but
/// for the marks on the keys that were read.
Lowered make_plan(fixture::Case& fixture_case);

}  // namespace conform::plan
