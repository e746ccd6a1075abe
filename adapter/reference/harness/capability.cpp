#include "adapter/reference/capability.hpp"

#include "adapter/reference/harness/chat.hpp"
#include "adapter/reference/harness/transport.hpp"

namespace conform::reference {
namespace {

void install_harnesses(Engine& engine) {
  if (engine.plan().contains("harness")) {
    engine.extensions().actions["transmit"] = transmit_action;
    install_chat(engine);
  }
}

}  // namespace

Capability harness_capability() {
  return {.features = {"harness", "harness.chat"}, .install = install_harnesses};
}

}  // namespace conform::reference
