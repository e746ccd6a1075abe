#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "adapter/reference/graph/graph.hpp"
#include "adapter/reference/graph/journal.hpp"

namespace conform::reference {

/// A place to continue from: a node, and the state of each graph that contains it.
struct ResumePoint {
  std::vector<std::string> path;  ///< The subgraph nodes that lead to it.
  std::vector<Snapshot> states;   ///< Outermost first: one more than `path`.
  std::string node;               ///< Empty for the graph's entry.
  bool completed = false;         ///< Continue along the node's edge, and do not run it.
  int attempt_index = 0;
};

/// Thrown by a node that suspends. Like `Cancelled`, it passes through every middleware.
struct Suspension {
  Json descriptor;
  bool mark_node_completed = true;
  /// What a fan-out or parallel-branches node had gathered when a part of it suspended.
  Update gathered;
  /// Set by the graph that holds the suspending node. Concurrent work is not resumed, so a node
  /// that dispatched some clears it, and so takes the suspension over (suspension §8.2).
  std::optional<ResumePoint> point;
};

/// Thrown to end an invocation past every middleware and error policy.
struct Abort {
  ErrorPtr error;  ///< Null for a simulated crash.
};

/// One `invoke()` call in progress.
struct Call {
  const Json& request;  ///< In the form of an `invoke` action.
  const Graph& graph;
  Identity identity;
  Json initial_values;
  std::optional<ResumePoint> resume;  ///< Used up as the graphs on its path are entered.
  std::unique_ptr<Journal> journal = std::make_unique<Journal>();
  int next_step = 0;

  Snapshot state;          ///< The outermost graph's latest.
  std::string final_node;  ///< The outermost graph's latest.
};

/// Makes the states of a stored point conform to the graphs on its path. Throws an `Error` if the
/// path or a state does not fit.
void fit_to_graph(ResumePoint& point, const Graph& graph);

/// The graphs on a point's path, outermost first. Throws an `Error` if there is no such path.
std::vector<const Graph*> graphs_along(const ResumePoint& point, const Graph& outermost);

}  // namespace conform::reference
