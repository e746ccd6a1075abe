#include "harness/judge/assertions.hpp"

namespace conform::judge {

AssertionFamily session_assertions() {
  return {};
}

}  // namespace conform::judge
