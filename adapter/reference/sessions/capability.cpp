#include "adapter/reference/capability.hpp"

namespace conform::reference {

Capability sessions_capability() {
  return {};
}

}  // namespace conform::reference
