#include "adapter/reference/observability/backend.hpp"

namespace conform::observability {

std::string Ending::category() const {
  return error->carrier || error->category.empty() ? "node_exception" : error->category;
}

}  // namespace conform::observability
