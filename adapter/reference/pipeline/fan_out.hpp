#pragma once

#include "adapter/reference/graph/graph.hpp"

namespace conform::reference {

/// A `NodeKind`: runs one graph many times at once (pipeline-utilities §9).
std::unique_ptr<NodeBody> compile_fan_out(const Json& config, const StateSchema& schema,
                                          Compiler& compiler);

}  // namespace conform::reference
