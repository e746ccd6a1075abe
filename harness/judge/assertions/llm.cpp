#include "harness/judge/assertions.hpp"

namespace conform::judge {

AssertionFamily llm_assertions() {
  return {};
}

}  // namespace conform::judge
