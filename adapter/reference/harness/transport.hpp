#pragma once

#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {

/// The `transmit` action: classifies a transmission, takes its turn and answers it (harness §3,
/// §5).
Task<> transmit_action(const Json& action, Context& context);

}  // namespace conform::reference
