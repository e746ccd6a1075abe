#include "harness/plan/graph_builder.hpp"

#include <format>
#include <utility>

namespace conform::plan {
namespace {

/// Lowering, and any engine, recurse once for each level.
constexpr int deepest_subgraph = 200;

/// Graphs that each run the one before twice describe millions of nodes in a few lines. An engine
/// may compile, and will run, every one of them.
constexpr std::size_t most_unfolded_nodes = 50'000;

/// Long enough for every instance that may start to do so before the first one ends.
constexpr int overlap_ms = 5;

/// The fields that the steps write, where the plan names them.
std::vector<std::string> fields_written_by(const Json& steps) {
  std::vector<std::string> names;
  for (const Json& step : steps) {
    for (const std::string_view key : {"store", "into"}) {
      if (member(step, key).is_string()) {
        names.push_back(text_member(step, key));
      }
    }
    if (const Json& fields = member(step, "fields"); fields.is_object()) {
      for (const auto& field : fields.items()) {
        names.push_back(field.key());
      }
    }
  }
  return names;
}

/// The first value at or below the node that is this text.
const Node* find_mention(const Node& node, const std::string& text) {
  for (const Node& child : node.children) {
    if (const Node* found = find_mention(child, text)) {
      return found;
    }
  }
  return node.scalar == text ? &node : nullptr;
}

void attach_graph_middleware(Lowering& lowering, const Node& block, StateSchema& state,
                             Json& structure) {
  const auto lower_chain = [&](const Node& list) {
    Body body{.lowering = lowering, .source = block, .name = list.key, .state = state};
    append_middleware(body, list);
    return body.middleware;
  };
  if (const Node* list = block.find("per_graph")) {
    structure["middleware"] = lower_chain(*list);
    for (const Json& middleware : structure["middleware"]) {
      if (middleware.at("kind") == "timing" && !middleware.contains("node_name")) {
        lowering.need("middleware.timing.per_graph");
      }
    }
  }
  for (const Node& written : block.items("per_node")) {
    Json* target = nullptr;
    for (Json& node : structure["nodes"]) {
      target = node["name"] == written.key ? &node : target;
    }
    if (target == nullptr) {
      written.reject(std::format("this graph has no node called `{}`", written.key));
    }
    Json chain = lower_chain(written);
    for (const Json& inner : member(*target, "middleware")) {
      chain.push_back(inner);
    }
    (*target)["middleware"] = std::move(chain);
  }
}

/// The subgraphs that a mapping declares, by name. An entry of a list outranks the inline form.
std::vector<std::pair<std::string, const Node*>> subgraphs_at(const Node& site) {
  std::vector<std::pair<std::string, const Node*>> declared;
  for (const std::string_view key : {"subgraph", "subgraph_with_idx"}) {
    if (const Node* declaration = site.find(key)) {
      declared.emplace_back(declaration->at("name").text(), declaration);
    }
  }
  for (const std::string_view key : {"inner_subgraphs", "subgraphs"}) {
    for (const Node& declaration : site.items(key)) {
      declared.emplace_back(declaration.key, &declaration);
    }
  }
  return declared;
}

}  // namespace

/// Called from the outermost site inwards, so that the innermost declaration of a name stands.
void GraphBuilder::declare_subgraphs(const Node& site, Declarations& scope) {
  for (const auto& [name, declaration] : subgraphs_at(site)) {
    scope[name] = declaration;
  }
}

void GraphBuilder::build(const Node& root) {
  Declarations scope;
  declare_subgraphs(lowering_.declarations, scope);
  declare_subgraphs(lowering_.source, scope);
  GraphDraft& outermost = graphs_[std::string(root_graph)];
  outermost.source = &root;
  lower_graph(outermost, scope);
  supply_from_initial_state(outermost.state);
  for (auto& [name, graph] : graphs_) {
    Json lowered = {{"fields", std::move(graph.state.fields)}};
    lowered.update(graph.structure);
    lowering_.plan["graphs"][name] = std::move(lowered);
  }
}

/// A borrowed field that no caller supplies is a slip, unless the case expects the engine to
/// object.
void GraphBuilder::supply_from_initial_state(StateSchema& state) const {
  std::vector<const Node*> callers = {&lowering_.source};
  if (const Node* invocations = lowering_.source.peek("invocations")) {
    for (const Node& invocation : invocations->children) {
      callers.push_back(&invocation);
    }
  }
  for (const std::string& field : state.borrowed) {
    bool supplied = false;
    for (const Node* caller : callers) {
      const Node* initial = caller->peek("initial_state");
      supplied = supplied || (initial != nullptr && initial->has(field));
    }
    if (supplied) {
      continue;
    }
    if (!lowering_.infers(Inferred::faulty_graph)) {
      const Node* mention = find_mention(lowering_.source, field);
      (mention != nullptr ? *mention : lowering_.source)
          .reject(std::format("the field `{}` is read, but no state declares it", field));
    }
    state.fields.erase(field);
  }
}

void GraphBuilder::lower_graph(GraphDraft& graph, Declarations scope) {
  const Node& written = *graph.source;
  declare_subgraphs(written, scope);
  const std::size_t nodes_before =
      std::exchange(unfolded_nodes_, unfolded_nodes_ + written.items("nodes").size());
  Json structure = Json::object();
  if (const Node* state = written.find("state")) {
    graph.state.fields = lower_fields(lowering_, *state);
    copy_members(*state, {"schema_version"}, structure);
  }
  copy_members(written, {"entry"}, structure);
  structure["nodes"] = Json::array();
  for (const Node& node : written.items("nodes")) {
    structure["nodes"].push_back(lower_node(node, graph, scope));
  }
  structure["edges"] = lower_edges(written, graph.state);
  if (const Node* block = written.find("middleware")) {
    attach_graph_middleware(lowering_, *block, graph.state, structure);
  }
  if (!written.has("state")) {
    for (const std::string& field : graph.written_fields) {
      graph.state.fields.emplace(field, implicit_field(nullptr));
    }
  }
  graph.structure = std::move(structure);
  graph.unfolded_nodes = unfolded_nodes_ - nodes_before;
}

Json GraphBuilder::lower_node(const Node& written, GraphDraft& graph, const Declarations& scope) {
  Body body{.lowering = lowering_, .source = written, .name = written.key, .state = graph.state};
  lower_directives(body, written);
  Json node = {{"name", written.key}};
  if (written.has("fan_out")) {
    node["fan_out"] = lower_fan_out(written, graph, scope);
  } else if (const Node* branches = written.find("parallel_branches")) {
    node["parallel_branches"] = lower_branches(*branches, graph, scope);
  } else if (const Node* call = written.find("subgraph_call")) {
    node["subgraph"] = lower_subgraph_node(*call, graph, scope);
  } else if (written.has("subgraph")) {
    node["subgraph"] = lower_subgraph_node(written, graph, scope);
  } else {
    if (const Node* invoked = written.find("invokes_graph")) {
      subgraph_named(*invoked, scope);
      body.steps.insert(body.steps.begin(),
                        Json{{"do", "invoke_graph"}, {"graph", invoked->text()}});
    }
    if (fan_out_depth_ > 0 && lowering_.infers(Inferred::overlap)) {
      body.steps.insert(body.steps.begin(), Json{{"do", "sleep"}, {"ms", overlap_ms}});
    }
    for (std::string& field : fields_written_by(body.steps)) {
      graph.written_fields.push_back(std::move(field));
    }
    node["steps"] = std::exchange(body.steps, Json::array());
  }
  append_wrappers(body, node);
  return node;
}

GraphDraft& GraphBuilder::subgraph_named(const Node& name, const Declarations& scope,
                                         const std::string& item_field) {
  const auto declaration = scope.find(name.text());
  if (declaration == scope.end() || name.text() == root_graph) {
    name.reject(std::format("no subgraph called `{}` is declared", name.text()));
  }
  GraphDraft& graph = graphs_[name.text()];
  if (graph.source == nullptr) {
    if (++depth_ > deepest_subgraph) {
      name.reject(std::format("subgraphs nest more than {} deep", deepest_subgraph));
    }
    graph.source = declaration->second;
    graph.state.item_field = item_field;
    lower_graph(graph, scope);
    --depth_;
  } else if (graph.source != declaration->second) {
    name.reject(std::format("this case uses two subgraphs called `{}`; rename one", name.text()));
  } else if (graph.structure.is_null()) {
    name.reject(std::format("subgraph `{}` contains itself", name.text()));
  } else {
    unfolded_nodes_ += graph.unfolded_nodes;
  }
  if (unfolded_nodes_ > most_unfolded_nodes) {
    name.reject(std::format(
        "with each subgraph counted wherever it is used, the case passes the limit of {} nodes",
        most_unfolded_nodes));
  }
  return graph;
}

void ignore_unused_subgraphs(const Node& site) {
  for (const auto& [name, declaration] : subgraphs_at(site)) {
    const Node* nodes = declaration->peek("nodes");
    const bool used =
        nodes != nullptr && !nodes->children.empty() && nodes->children.front().consumed;
    used ? ignore_unused_subgraphs(*declaration) : declaration->ignore();
  }
  if (const Node* container = site.peek("graph")) {
    ignore_unused_subgraphs(*container);
  }
}

bool lower_graphs(Lowering& lowering) {
  const Node* container = lowering.source.find("graph");
  const bool has_graph = container != nullptr || lowering.source.has("nodes");
  if (has_graph) {
    lowering.need("graph");
    GraphBuilder(lowering).build(container != nullptr ? *container : lowering.source);
  }
  return has_graph;
}

}  // namespace conform::plan
