#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adapter/protocol/json.hpp"

namespace conform::reference {

/// One descent from a node into the work that it dispatches.
struct Boundary {
  enum class Kind {
    subgraph,
    instance,         ///< One instance of a fan-out.
    branch,           ///< A parallel branch that runs a subgraph.
    callable_branch,  ///< A parallel branch that is a function; its one "node" has its name.
  };

  Kind kind = Kind::subgraph;
  std::string node;       ///< The subgraph, fan-out or parallel-branches node.
  int attempt_index = 0;  ///< Of that node.
  std::optional<int> fan_out_index;
  std::optional<std::string> branch_name;
  std::string subgraph_name;  ///< The declared name of the graph that runs inside, if any.
  std::string entry_node;     ///< That graph's entry.
};

/// Where in a graph some code runs (graph-engine §6).
struct Lineage {
  enum class Site {
    outside,  ///< In no node: at the invocation's edge, or in no invocation at all.
    body,     ///< In the function of `node`.
    wrapper,  ///< In middleware: around `node`, or around the innermost boundary if it is empty.
  };

  std::vector<Boundary> boundaries;  ///< Outermost first.
  std::string node;
  int attempt_index = 0;  ///< The counter of the innermost retry.
  Site site = Site::outside;

  /// `node`, or in instance and branch middleware the node that dispatched them.
  std::string node_name() const;
  /// The spec's `namespace`.
  std::vector<std::string> path() const;
  /// The innermost values.
  std::optional<int> fan_out_index() const;
  std::optional<std::string> branch_name() const;
  /// Arrays with one entry for each boundary, null where it is of another kind.
  Json fan_out_index_chain() const;
  Json branch_name_chain() const;
};

/// The identity fields that all events share, from `node_name` to `branch_name_chain`.
Json describe(const Lineage& lineage);

}  // namespace conform::reference
