#include "adapter/reference/capability.hpp"

namespace conform::reference {

Capability checkpoint_capability() {
  return {};
}

}  // namespace conform::reference
