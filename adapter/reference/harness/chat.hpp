#pragma once

#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {

/// Adds the chat harness and its actions, `send` and `signal`. Sessions must be installed first.
void install_chat(Engine& engine);

}  // namespace conform::reference
