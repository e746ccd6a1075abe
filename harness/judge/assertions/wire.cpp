#include "harness/judge/assertions.hpp"

namespace conform::judge {

AssertionFamily wire_assertions() {
  return {};
}

}  // namespace conform::judge
