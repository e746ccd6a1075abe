#include "adapter/reference/capability.hpp"

namespace conform::reference {

Capability pipeline_capability() {
  return {};
}

}  // namespace conform::reference
