#include "adapter/reference/graph/call.hpp"

#include <format>

namespace conform::reference {

std::vector<const Graph*> graphs_along(const ResumePoint& point, const Graph& outermost) {
  std::vector<const Graph*> graphs{&outermost};
  for (const std::string& name : point.path) {
    const auto node = graphs.back()->nodes.find(name);
    if (node == graphs.back()->nodes.end() ||
        node->second.body->kind() != NodeEvent::Kind::subgraph) {
      throw Error("LookupError", "", std::format("there is no subgraph node '{}'", name));
    }
    graphs.push_back(node->second.body->subgraph());
  }
  if (!point.node.empty() && !graphs.back()->nodes.contains(point.node)) {
    throw Error("LookupError", "", std::format("there is no node '{}'", point.node));
  }
  return graphs;
}

void fit_to_graph(ResumePoint& point, const Graph& graph) {
  const std::vector<const Graph*> graphs = graphs_along(point, graph);
  if (point.states.size() < graphs.size()) {
    throw Error("LookupError", "", "the state of an enclosing graph is missing");
  }
  point.states.resize(graphs.size());
  for (std::size_t depth = 0; depth < graphs.size(); ++depth) {
    point.states[depth] = graphs[depth]->schema.instantiate(*point.states[depth]);
  }
}

}  // namespace conform::reference
