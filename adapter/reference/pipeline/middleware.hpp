#pragma once

#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {

/// Adds the canonical middleware of pipeline-utilities §6, and the plan's own kind, `steps`.
void add_middleware(Extensions& extensions);

}  // namespace conform::reference
