#pragma once

#include "adapter/protocol/json.hpp"
#include "harness/explore/scenario.hpp"

namespace conform::explore {

/// The keys of a fixture that declare the graph and the subgraphs of a labelled scenario.
Json write_graphs(const Scenario& scenario);

}  // namespace conform::explore
