#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "adapter/protocol/adapter.hpp"
#include "harness/explore/scenario.hpp"

namespace conform::explore {

/// The capability of an engine whose lineage reaches instance and branch middleware. Proposal 0124
/// fixes the parent of a call from there for no other.
inline constexpr const char* boundary_lineage = "boundary_middleware_lineage";

/// What an adapter's declarations let a scenario hold.
struct Repertoire {
  /// Throws std::runtime_error for an adapter that cannot run a graph.
  Repertoire(const protocol::Description& adapter, bool portable);

  /// The features and capabilities that scenarios would use if it declared them.
  std::vector<std::string> lacking;
  Checks checks;
  std::vector<Unit::Kind> composites;
  std::vector<Step::Kind> calls;
  std::vector<Step::Kind> pauses;
  bool callables = false;
  bool middleware = false;
  bool lane_middleware = false;
  bool retries = false;
  bool call_retries = false;
  bool metadata = false;
  /// Failures, conditional edges, loops and the observers' options, which no portable case has.
  bool whole_graphs = false;
  bool detaches = false;
  bool resumes = false;
  bool metrics = false;
  bool in_memory = false;
  /// For each of the `calls`, the variants that may be drawn.
  std::map<Step::Kind, std::vector<std::size_t>> variants;
  /// Fan-outs and branches are declared in full, and not just their cores.
  bool whole_lanes = true;
};

}  // namespace conform::explore
