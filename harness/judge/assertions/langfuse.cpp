#include "harness/judge/assertions.hpp"

namespace conform::judge {

AssertionFamily langfuse_assertions() {
  return {};
}

}  // namespace conform::judge
