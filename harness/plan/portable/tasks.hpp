#pragma once

#include "harness/mock/script.hpp"
#include "harness/plan/portable/outline.hpp"

namespace conform::plan {

/// What running a `portable_ensemble` does. `mock` has the replies that its turns were lowered to.
Outline unfold_tasks(const fixture::Node& ensemble, const MockProvider& mock);

}  // namespace conform::plan
