#include "adapter/reference/graph/execution.hpp"

#include <format>

#include "adapter/reference/graph/attempts.hpp"
#include "adapter/reference/runtime/expression.hpp"

namespace conform::reference {
namespace {

/// How many more nodes than it has a graph may execute in one run. A case's loops are far shorter.
constexpr std::size_t max_repeated_executions = 10'000;

/// The node after `node`, given the state in `context`; null for END.
const Node* follow_edge(const Graph& graph, const Node& node, const Context& context) {
  const auto routing_error = [&](const std::string& problem) {
    return graph_error("RoutingError", "routing_error",
                       std::format("node '{}' {}", node.name, problem), node.name, *context.state,
                       nullptr);
  };
  if (node.edge == nullptr) {
    throw routing_error("has no outgoing edge");
  }
  Json target = member(*node.edge, "to");
  try {
    if (node.edge->contains("route")) {
      target = evaluate(node.edge->at("route"), context);
    }
  } catch (const Error& cause) {
    throw graph_error("EdgeException", "edge_exception",
                      std::format("the edge from '{}' failed: {}", node.name, cause.message),
                      node.name, *context.state, std::make_shared<const Error>(cause));
  }
  if (target.is_null()) {
    return nullptr;
  }
  const auto next =
      target.is_string() ? graph.nodes.find(target.get<std::string>()) : graph.nodes.end();
  if (next == graph.nodes.end()) {
    throw routing_error(std::format("routes to {}, which is not a node", json_text(target)));
  }
  return &next->second;
}

/// Where a run starts: the entry, or the resume point, whose state then replaces the context's.
const Node* first_node(const Graph& graph, Context& context, Call& call) {
  if (!call.resume) {
    return &graph.nodes.at(graph.entry);
  }
  const std::size_t depth = context.lineage.boundaries.size();
  context.state = call.resume->states.at(depth);
  if (depth < call.resume->path.size()) {
    return &graph.nodes.at(call.resume->path[depth]);
  }
  const ResumePoint point = *std::exchange(call.resume, std::nullopt);
  const Node& node = graph.nodes.at(point.node.empty() ? graph.entry : point.node);
  if (point.completed) {
    return follow_edge(graph, node, context);
  }
  context.first_attempt = point.attempt_index;
  return &node;
}

ResumePoint point_of_suspension(const Suspension& suspension, const Graph& graph,
                                const Context& context, const Attempts& attempts) {
  ResumePoint point{.states = context.parent_states,
                    .node = context.lineage.node,
                    .completed = suspension.mark_node_completed,
                    .attempt_index = attempts.latest_index().value_or(0)};
  for (const Boundary& boundary : context.lineage.boundaries) {
    point.path.push_back(boundary.node);
  }
  point.states.push_back(point.completed
                             ? graph.schema.merge(context.state, suspension.gathered, point.node)
                             : context.state);
  return point;
}

void record_visit(const Graph& graph, const Context& context) {
  context.record("visits", {{"graph", graph.name},
                            {"node", context.lineage.node},
                            {"attempt_index", context.lineage.attempt_index},
                            {"fan_out_index", context.lineage.fan_out_index()},
                            {"state", *context.state}});
}

/// Executes a node, merges its update into `context.state` and gives the node after it.
Task<const Node*> execute_node(const Graph& graph, const Node& node, Context& context, Call& call) {
  context.lineage.node = node.name;
  Attempts attempts(*node.body, graph.schema, call);
  const Next attempt = [&](Context inner) {
    record_visit(graph, inner);
    return attempts.run(std::move(inner));
  };
  const Node* next = nullptr;
  Context merged = context;
  try {
    const Update update = co_await run_chain(node.middleware, context, attempt);
    merged.state = graph.schema.merge(context.state, update, node.name);
    next = follow_edge(graph, node, merged);
  } catch (const Error& error) {
    attempts.fail(error);
    throw attributed(error, context);
  } catch (Suspension& suspension) {
    if (!suspension.point) {
      suspension.point = point_of_suspension(suspension, graph, context, attempts);
    }
    throw;
  } catch (...) {
    attempts.end_by(std::current_exception());
    throw;
  }
  attempts.succeed(merged.state);
  context.state = merged.state;
  if (context.lineage.boundaries.empty()) {
    call.state = merged.state;
  }
  merged.lineage.attempt_index = attempts.latest_index().value_or(context.lineage.attempt_index);
  call.journal->node_merged(merged, attempts.step(), next == nullptr);
  co_return next;
}

}  // namespace

Task<Snapshot> run_graph(const Graph& graph, Context context, Call& call) {
  context.observers.insert(context.observers.end(), graph.observers.begin(), graph.observers.end());
  context.lineage.site = Lineage::Site::wrapper;
  std::size_t executions = 0;
  for (const Node* node = first_node(graph, context, call); node != nullptr;) {
    if (++executions > graph.nodes.size() + max_repeated_executions) {
      throw PlanError(std::format(
          "graph '{}' repeated nodes {} times, the limit, and is at '{}': make its loop reach END",
          graph.name, max_repeated_executions, node->name));
    }
    if (context.lineage.boundaries.empty()) {
      call.final_node = node->name;
    }
    node = co_await execute_node(graph, *node, context, call);
    context.first_attempt = 0;
    call.resume.reset();  // In case middleware kept the subgraph on its path from running.
  }
  co_return context.state;
}

Task<Update> run_chain(std::span<const Json* const> middleware, Context context,
                       const Next& innermost) {
  if (middleware.empty()) {
    return innermost(std::move(context));
  }
  const Json& spec = *middleware.front();
  const auto& kinds = context.engine->extensions().middleware;
  const auto kind = kinds.find(text_member(spec, "kind"));
  if (kind == kinds.end()) {
    throw PlanError(std::format("the plan has middleware of an unknown kind: {}", json_text(spec)));
  }
  return kind->second(spec, std::move(context), [middleware, &innermost](Context inner) {
    return run_chain(middleware.subspan(1), std::move(inner), innermost);
  });
}

Context descend(const Context& context, Boundary boundary, const Graph& graph, const Json& values) {
  boundary.node = context.lineage.node;
  boundary.attempt_index = context.lineage.attempt_index;
  boundary.subgraph_name = graph.name;
  boundary.entry_node = graph.entry;
  Context inner = context;
  inner.lineage.boundaries.push_back(std::move(boundary));
  inner.lineage.node.clear();
  inner.lineage.site = Lineage::Site::wrapper;
  inner.parent_states.push_back(context.state);
  inner.state = graph.schema.instantiate(values);
  return inner;
}

}  // namespace conform::reference
