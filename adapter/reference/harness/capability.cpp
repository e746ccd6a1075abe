#include "adapter/reference/capability.hpp"

namespace conform::reference {

Capability harness_capability() {
  return {};
}

}  // namespace conform::reference
