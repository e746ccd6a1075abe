#include "harness/judge/assertions.hpp"

namespace conform::judge {

AssertionFamily graph_assertions() {
  return {};
}

}  // namespace conform::judge
