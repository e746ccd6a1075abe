#pragma once

#include <span>

#include "adapter/reference/graph/call.hpp"
#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {

/// Runs a graph on `context.state` to END, and gives its final state (graph-engine §3).
Task<Snapshot> run_graph(const Graph& graph, Context context, Call& call);

/// Runs `innermost` inside a chain of the plan's middleware, outermost first.
Task<Update> run_chain(std::span<const Json* const> middleware, Context context,
                       const Next& innermost);

/// The context inside a boundary that the node of `context` opens around `graph`, which starts
/// from `values` and its defaults.
Context descend(const Context& context, Boundary boundary, const Graph& graph, const Json& values);

}  // namespace conform::reference
