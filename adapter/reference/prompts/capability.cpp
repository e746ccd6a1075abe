#include "adapter/reference/capability.hpp"

namespace conform::reference {

Capability prompts_capability() {
  return {};
}

}  // namespace conform::reference
