#include "adapter/reference/graph/graph.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "adapter/reference/graph/recorder.hpp"
#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {
namespace {

/// Compiling recurses, and every event names all of its enclosing graphs.
constexpr std::size_t max_graph_depth = 500;

void require_node(const Graph& graph, const std::string& name) {
  if (!graph.nodes.contains(name)) {
    throw Error("DanglingEdge", "dangling_edge", std::format("there is no node '{}'", name));
  }
}

void connect_edges(Graph& graph, const Json& edges) {
  for (const Json& edge : edges) {
    const std::string from = text_member(edge, "from");
    require_node(graph, from);
    if (!edge.contains("route") && member(edge, "to").is_string()) {
      require_node(graph, text_member(edge, "to"));
    }
    if (std::exchange(graph.nodes.at(from).edge, &edge) != nullptr) {
      throw Error("MultipleOutgoingEdges", "multiple_outgoing_edges",
                  std::format("node '{}' has more than one outgoing edge", from));
    }
  }
}

/// Each node has one edge, so the reachable ones form a path; a conditional edge can reach any.
void require_all_reachable(const Graph& graph) {
  std::set<std::string> reached;
  for (const Node* node = &graph.nodes.at(graph.entry); reached.insert(node->name).second;) {
    if (node->edge != nullptr && node->edge->contains("route")) {
      return;
    }
    if (node->edge != nullptr && member(*node->edge, "to").is_string()) {
      node = &graph.nodes.at(text_member(*node->edge, "to"));
    }
  }
  for (const auto& [name, node] : graph.nodes) {
    if (!reached.contains(name)) {
      throw Error("UnreachableNode", "unreachable_node",
                  std::format("no path leads from the entry to node '{}'", name));
    }
  }
}

}  // namespace

Compiler::Compiler(Engine& engine, const Json& observers)
    : engine_(engine), observers_(observers) {}

const Graph& Compiler::compile(const std::string& name) {
  if (const auto found = graphs_.find(name); found != graphs_.end()) {
    return found->second;
  }
  const Json& source = member(member(engine_.plan(), "graphs"), name);
  if (source.is_null()) {
    throw PlanError(std::format("the plan has no graph '{}'", name));
  }
  if (std::ranges::count(in_progress_, name) > 0 || in_progress_.size() >= max_graph_depth) {
    throw PlanError(std::format("graph '{}' contains itself, or lies more than {} graphs deep",
                                name, max_graph_depth));
  }
  in_progress_.push_back(name);
  try {
    Graph graph{.name = name,
                .schema_version = text_member(source, "schema_version"),
                .schema = StateSchema(source.at("fields")),
                .entry = text_member(source, "entry")};
    if (!source.contains("entry")) {
      throw Error("NoDeclaredEntry", "no_declared_entry", "the graph declares no entry node");
    }
    for (const Json& node : source.at("nodes")) {
      graph.nodes.emplace(text_member(node, "name"), compile_node(node, source, graph.schema));
    }
    require_node(graph, graph.entry);
    connect_edges(graph, source.at("edges"));
    require_all_reachable(graph);
    graph.observers = make_recorders(engine_, observers_, name);
    in_progress_.pop_back();
    return graphs_.emplace(name, std::move(graph)).first->second;
  } catch (const Error&) {
    in_progress_.pop_back();
    throw;
  }
}

Node Compiler::compile_node(const Json& node, const Json& graph, const StateSchema& schema) {
  Node compiled{.name = text_member(node, "name")};
  for (const Json* owner : {&graph, &node}) {
    for (const Json& middleware : member(*owner, "middleware")) {
      compiled.middleware.push_back(&middleware);
    }
  }
  for (const auto& [key, kind] : engine_.service<NodeKinds>().by_key) {
    if (node.contains(key)) {
      compiled.body = kind(node[key], schema, *this);
      return compiled;
    }
  }
  throw PlanError(std::format("node '{}' is of no known kind", compiled.name));
}

void Compiler::warn(std::string category) {
  warnings_.push_back(std::move(category));
}

std::vector<std::string> Compiler::take_warnings() {
  return std::exchange(warnings_, {});
}

}  // namespace conform::reference
