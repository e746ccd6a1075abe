#include "adapter/reference/capability.hpp"

namespace conform::reference {

Capability langfuse_capability() {
  return {};
}

}  // namespace conform::reference
