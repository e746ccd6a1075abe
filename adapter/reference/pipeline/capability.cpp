#include "adapter/reference/capability.hpp"

#include "adapter/reference/pipeline/fan_out.hpp"
#include "adapter/reference/pipeline/middleware.hpp"
#include "adapter/reference/pipeline/parallel_branches.hpp"

namespace conform::reference {
namespace {

void install_pipeline(Engine& engine) {
  add_middleware(engine.extensions());
  engine.service<NodeKinds>().by_key.insert(
      {{"fan_out", compile_fan_out}, {"parallel_branches", compile_parallel_branches}});
}

}  // namespace

Capability pipeline_capability() {
  return {.features = {"middleware", "middleware.retry", "retry.callback", "middleware.timing",
                       "middleware.timing.per_graph", "middleware.failure_isolation", "fan_out",
                       "parallel_branches", "parallel_branches.callable"},
          .install = install_pipeline};
}

}  // namespace conform::reference
