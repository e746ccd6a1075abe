#include "adapter/reference/reference_adapter.hpp"

#include <algorithm>
#include <stdexcept>

#include "adapter/reference/capability.hpp"
#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {
namespace {

/// Every part of the engine, in the order in which they are installed. A session is saved before
/// its paused invocation, and a checkpoint journal starts from the point that a signal resumes.
std::vector<Capability> all_capabilities() {
  return {graph_capability(),      pipeline_capability(),   sessions_capability(),
          suspension_capability(), checkpoint_capability(), observability_capability(),
          langfuse_capability(),   prompts_capability(),    llm_capability(),
          tools_capability(),      retrieval_capability(),  harness_capability(),
          ensemble_capability()};
}

class ReferenceAdapter final : public protocol::Adapter {
 public:
  ReferenceAdapter(Options options, bool real_time)
      : options_(std::move(options)), real_time_(real_time) {
    for (const std::string& name : options_.withheld) {
      const auto declares = [&](const Capability& part) { return part.declared.contains(name); };
      if (std::ranges::none_of(capabilities_, declares)) {
        throw std::invalid_argument("the reference engine declares no capability '" + name + "'");
      }
    }
  }

  protocol::Description describe() const override {
    protocol::Description description;
    description.engine_name = engine_name;
    description.engine_version = engine_version;
    description.span_names = {.agent = "task.execute", .tool = "tool.execute"};
    for (const Capability& capability : capabilities_) {
      description.features.insert(description.features.end(), capability.features.begin(),
                                  capability.features.end());
      description.capabilities.insert(capability.declared.begin(), capability.declared.end());
    }
    for (const std::string& name : options_.withheld) {
      description.capabilities[name] = false;
    }
    return description;
  }

  Json run(const Json& plan) override {
    Engine engine(plan, options_);
    if (real_time_) {
      engine.scheduler().follow_real_time();
    }
    for (const Capability& capability : capabilities_) {
      if (capability.install != nullptr) {
        capability.install(engine);
      }
    }
    return engine.run();
  }

 private:
  Options options_;
  bool real_time_;
  std::vector<Capability> capabilities_ = all_capabilities();
};

}  // namespace

std::unique_ptr<protocol::Adapter> make_adapter(Options options, bool real_time) {
  return std::make_unique<ReferenceAdapter>(std::move(options), real_time);
}

}  // namespace conform::reference
