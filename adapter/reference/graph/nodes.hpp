#pragma once

#include "adapter/reference/graph/graph.hpp"

namespace conform::reference {

/// A body that runs steps: that of a function node, or of a callable branch.
std::unique_ptr<NodeBody> make_function_body(const Json& steps, NodeEvent::Kind kind);

/// A `NodeKind`: a graph run as a node, with one of the three forms of projection.
std::unique_ptr<NodeBody> compile_subgraph_node(const Json& config, const StateSchema& schema,
                                                Compiler& compiler);

}  // namespace conform::reference
