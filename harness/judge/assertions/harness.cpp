#include "harness/judge/assertions.hpp"

namespace conform::judge {

AssertionFamily harness_assertions() {
  return {};
}

}  // namespace conform::judge
