#pragma once

#include <cstdint>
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
  /// Fan-outs and branches are declared in full, and not just their cores.
  bool whole_lanes = true;
};

/// The `index`th scenario of a seed. It depends on nothing but the arguments.
Scenario generate(const Repertoire& repertoire, std::uint64_t seed, std::uint64_t index);

}  // namespace conform::explore
