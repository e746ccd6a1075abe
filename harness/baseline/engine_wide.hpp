#pragma once

#include <set>
#include <span>
#include <vector>

#include "harness/baseline/baseline.hpp"

namespace conform {

/// A wrong value that an engine gives wherever the right one is asserted.
struct EngineWideFault {
  /// The list for an `every_case` entry.
  Json excuses = Json::array();
  std::set<const Finding*> findings;
};

/// Those among the findings that the baseline does not excuse yet. One is in several files, and no
/// case of the run shows that the engine can get it right: an entry for every case would hide it if
/// that case broke.
std::vector<EngineWideFault> engine_wide_faults(std::span<const CaseResult> results,
                                                const Baseline& baseline);

}  // namespace conform
