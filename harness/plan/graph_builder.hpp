#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/plan/family.hpp"

namespace conform::plan {

/// Adds the case's graph, and the subgraphs that it uses, to the plan. False if it has no graph.
bool lower_graphs(Lowering& lowering);

/// Marks the declarations that no node named, or that an inner one shadows, as read.
void ignore_unused_subgraphs(const Node& site);

/// The fields under `state:`.
Json lower_fields(Lowering& lowering, const Node& state);

/// A field that the fixture uses without declaring it.
Json implicit_field(const Json& default_value);

/// The plan's `edges`. Edges from one node that have `when` become a single conditional edge.
Json lower_edges(const Node& graph, StateSchema& state);

/// The expression for a `when: {field, ...}`.
Json lower_condition(const Node& when, StateSchema& state);

/// A graph on its way into the plan. Its fields stay open, since the nodes that run it add to them.
struct GraphDraft {
  const Node* source = nullptr;
  StateSchema state;
  /// The fields that its steps write, in order.
  std::vector<std::string> written_fields;
  /// All of the plan's graph but `fields`. Null while its nodes are being lowered.
  Json structure;
  /// How many nodes it has, counting those of a subgraph at each place that runs it.
  std::size_t unfolded_nodes = 0;
};

/// Lowers a case's graph and, as nodes name them, the subgraphs in scope.
class GraphBuilder {
 public:
  explicit GraphBuilder(Lowering& lowering) : lowering_(lowering) {}

  /// `root` is the case or its `graph:` block.
  void build(const Node& root);

 private:
  using Declarations = std::map<std::string, const Node*>;

  static void declare_subgraphs(const Node& site, Declarations& scope);
  void lower_graph(GraphDraft& graph, Declarations scope);
  Json lower_node(const Node& written, GraphDraft& graph, const Declarations& scope);
  GraphDraft& subgraph_named(const Node& name, const Declarations& scope,
                             const std::string& item_field = {});
  void supply_from_initial_state(StateSchema& state) const;

  // Defined in composition.cpp.
  Json lower_subgraph_node(const Node& written, GraphDraft& parent, const Declarations& scope);
  Json lower_fan_out(const Node& node, GraphDraft& parent, const Declarations& scope);
  Json lower_branches(const Node& written, GraphDraft& parent, const Declarations& scope);
  Json lower_branch(const Node& written, GraphDraft& parent, const Declarations& scope);

  Lowering& lowering_;
  std::map<std::string, GraphDraft> graphs_;
  /// How many fan-outs enclose the graph that is being lowered.
  int fan_out_depth_ = 0;
  /// The declarations that enclose it, to bound the recursion.
  int depth_ = 0;
  /// The running total for `GraphDraft::unfolded_nodes`.
  std::size_t unfolded_nodes_ = 0;
};

}  // namespace conform::plan
