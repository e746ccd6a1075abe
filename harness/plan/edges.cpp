#include <map>
#include <ranges>

#include "harness/plan/graph_builder.hpp"

namespace conform::plan {
namespace {

Json edge_target(const Node& written) {
  return written.text() == "END" ? Json() : Json(written.text());
}

Json edge_route(const Node& edge, StateSchema& state) {
  const Node& condition = edge.at("condition");
  if (condition.has("if_field")) {
    const Json holds = operation(
        "==", {state.read(condition.text("if_field")), literal(condition.at("equals").json())});
    return operation("if",
                     {holds, edge_target(condition.at("then")), edge_target(condition.at("else"))});
  }
  // Beside a callable, `to` only documents the usual destination.
  if (const Node* usual = edge.find("to")) {
    usual->ignore();
  }
  if (condition.at("callable").text() == "edge_raises") {
    return operation("fail", {condition.text("message", "the edge function failed")});
  }
  const Json name = state.read(condition.at("field").text());
  return operation("if", {operation("==", {name, "END"}), nullptr, name});
}

}  // namespace

Json lower_condition(const Node& when, StateSchema& state) {
  Json value = state.read(when.at("field").text());
  if (const Node* bound = when.find("gt")) {
    return operation("<", {bound->json(), value});
  }
  if (const Node* bound = when.find("lt")) {
    return operation("<", {value, bound->json()});
  }
  if (const Node* wanted = when.find("equals")) {
    return operation("==", {value, literal(wanted->json())});
  }
  return value;
}

Json lower_edges(const Node& graph, StateSchema& state) {
  Json edges = Json::array();
  std::map<std::string, std::vector<const Node*>> awaiting_fallback;
  for (const Node& written : graph.items("edges")) {
    const std::string& from = written.at("from").text();
    if (written.has("when")) {
      awaiting_fallback[from].push_back(&written);
      continue;
    }
    const bool conditional = written.has("condition") || awaiting_fallback.contains(from);
    Json target =
        written.has("condition") ? edge_route(written, state) : edge_target(written.at("to"));
    for (const Node* earlier : std::views::reverse(awaiting_fallback[from])) {
      target = operation("if", {lower_condition(earlier->at("when"), state),
                                edge_target(earlier->at("to")), target});
    }
    awaiting_fallback.erase(from);
    edges.push_back({{"from", from}, {conditional ? "route" : "to", target}});
  }
  if (!awaiting_fallback.empty()) {
    awaiting_fallback.begin()->second.back()->reject(
        "an edge with `when` needs a later edge from the same node without one");
  }
  return edges;
}

}  // namespace conform::plan
