#include "harness/judge/assertions.hpp"

namespace conform::judge {

AssertionFamily checkpoint_assertions() {
  return {};
}

}  // namespace conform::judge
