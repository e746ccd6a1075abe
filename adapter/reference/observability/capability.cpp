#include "adapter/reference/capability.hpp"

namespace conform::reference {

Capability observability_capability() {
  return {};
}

}  // namespace conform::reference
