#include "harness/plan/lower.hpp"

namespace conform::plan {

void lower_families(Lowering& /*lowering*/) {}

}  // namespace conform::plan
