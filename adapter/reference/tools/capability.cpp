#include "adapter/reference/capability.hpp"

namespace conform::reference {

Capability tools_capability() {
  return {};
}

}  // namespace conform::reference
