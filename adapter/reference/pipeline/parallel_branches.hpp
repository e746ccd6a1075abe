#pragma once

#include "adapter/reference/graph/graph.hpp"

namespace conform::reference {

/// A `NodeKind`: runs different graphs or functions at once (pipeline-utilities §11).
std::unique_ptr<NodeBody> compile_parallel_branches(const Json& config, const StateSchema& schema,
                                                    Compiler& compiler);

}  // namespace conform::reference
