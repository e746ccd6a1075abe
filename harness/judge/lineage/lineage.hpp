#pragma once

#include <string_view>
#include <vector>

#include "adapter/protocol/adapter.hpp"
#include "harness/evidence/evidence.hpp"
#include "harness/plan/portable/outline.hpp"
#include "harness/results/mismatch.hpp"

namespace conform::judge {

/// The first step of the path of each mismatch that `judge_lineage` gives.
inline constexpr std::string_view lineage_key = "lineage";

/// Holds the trace of a portable case to the lineage rules of docs/portable.md. A mismatch's path
/// is `lineage/<rule>/<kind of subject>/<subject>`.
std::vector<Mismatch> judge_lineage(const plan::Outline& outline, const protocol::SpanNames& names,
                                    const Evidence& evidence);

/// What a mismatch of `judge_lineage` says without its names: "a call is under the wrong nodes".
std::string lineage_symptom(const Path& path);

}  // namespace conform::judge
