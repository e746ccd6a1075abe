#include "adapter/reference/capability.hpp"

namespace conform::reference {

Capability graph_capability() {
  return {};
}

}  // namespace conform::reference
