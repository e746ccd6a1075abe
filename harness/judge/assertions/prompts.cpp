#include "harness/judge/assertions.hpp"

namespace conform::judge {

AssertionFamily prompt_assertions() {
  return {};
}

}  // namespace conform::judge
