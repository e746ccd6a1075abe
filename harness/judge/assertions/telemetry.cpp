#include "harness/judge/assertions.hpp"

namespace conform::judge {

AssertionFamily telemetry_assertions() {
  return {};
}

}  // namespace conform::judge
