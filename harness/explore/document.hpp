#pragma once

#include <string>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "harness/explore/expected.hpp"

namespace conform::explore {

/// A scenario as an ordinary fixture of one case.
struct Document {
  Json fixture;
  Actors actors;
  /// What the `shape` entries of a baseline are matched with.
  std::vector<std::string> shapes;
};

/// Long enough for a real scheduler to run everything else, and short enough to cost little.
inline constexpr int delay_ms = 2;

/// Whether the middleware of some instance or branch does more than pause.
bool relies_on_lane_lineage(const Unit& root);

/// For a normalised scenario.
Document write_document(const Scenario& scenario);

}  // namespace conform::explore
