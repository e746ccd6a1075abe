#include "adapter/reference/capability.hpp"

namespace conform::reference {

Capability retrieval_capability() {
  return {};
}

}  // namespace conform::reference
