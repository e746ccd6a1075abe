#include "adapter/reference/capability.hpp"

#include "adapter/reference/graph/invoke.hpp"
#include "adapter/reference/graph/nodes.hpp"
#include "adapter/reference/graph/recorder.hpp"
#include "adapter/reference/runtime/steps.hpp"

namespace conform::reference {
namespace {

void install_graphs(Engine& engine) {
  Extensions& extensions = engine.extensions();
  add_core_steps(extensions);
  add_observer_steps(extensions);
  extensions.steps["invoke_graph"] = invoke_graph_step;
  extensions.actions.insert({{"invoke", invoke_action}, {"compile", compile_action}});
  auto& kinds = engine.service<NodeKinds>().by_key;
  kinds["subgraph"] = compile_subgraph_node;
  kinds["steps"] = [](const Json& steps, const StateSchema& /*schema*/, Compiler& /*compiler*/) {
    return make_function_body(steps, NodeEvent::Kind::function);
  };
}

}  // namespace

Capability graph_capability() {
  return {.features = {"graph", "graph.declared_projection", "graph.drain_events",
                       "graph.nested_invoke", "graph.parameterized_reducers"},
          .install = install_graphs};
}

}  // namespace conform::reference
