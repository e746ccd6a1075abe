#include "harness/judge/assertions.hpp"

namespace conform::judge {

AssertionFamily error_assertions() {
  return {};
}

}  // namespace conform::judge
