#include "adapter/reference/capability.hpp"

namespace conform::reference {

Capability suspension_capability() {
  return {};
}

}  // namespace conform::reference
