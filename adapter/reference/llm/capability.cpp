#include "adapter/reference/capability.hpp"

namespace conform::reference {

Capability llm_capability() {
  return {};
}

}  // namespace conform::reference
