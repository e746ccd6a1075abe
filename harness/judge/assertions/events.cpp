#include "harness/judge/assertions.hpp"

namespace conform::judge {

AssertionFamily event_assertions() {
  return {};
}

}  // namespace conform::judge
