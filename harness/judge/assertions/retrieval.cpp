#include "harness/judge/assertions.hpp"

namespace conform::judge {

AssertionFamily retrieval_assertions() {
  return {};
}

}  // namespace conform::judge
