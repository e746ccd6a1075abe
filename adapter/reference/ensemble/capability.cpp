#include "adapter/reference/capability.hpp"

namespace conform::reference {

Capability ensemble_capability() {
  return {};
}

}  // namespace conform::reference
