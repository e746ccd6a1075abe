#include <algorithm>
#include <format>
#include <utility>

#include "harness/plan/family.hpp"

namespace conform::plan {
namespace {

/// A guess at how many events a slow observer gets, for ordering cases by their cost.
constexpr int typical_event_count = 6;

/// The subgraphs that a node of the plan runs.
std::vector<std::string> graphs_run_by(const Json& node) {
  std::vector<std::string> names;
  std::vector<const Json*> sites = {&member(node, "subgraph"), &member(node, "fan_out")};
  for (const Json& branch : member(member(node, "parallel_branches"), "branches")) {
    sites.push_back(&branch);
  }
  for (const Json* site : sites) {
    if (member(*site, "graph").is_string()) {
      names.push_back(text_member(*site, "graph"));
    }
  }
  return names;
}

/// The graph that an observer's `target` names: `outer`, a subgraph, a node that runs one, or
/// `inner` for the most deeply nested.
std::string observed_graph(const Json& graphs, const Node& observer) {
  std::string target = observer.text("target", "outer");
  if (target == "outer") {
    return std::string(root_graph);
  }
  if (graphs.contains(target)) {
    return target;
  }
  std::vector<std::string> by_depth = {std::string(root_graph)};
  for (std::size_t next = 0; next < by_depth.size(); ++next) {
    for (const Json& node : member(member(graphs, by_depth[next]), "nodes")) {
      for (std::string& name : graphs_run_by(node)) {
        if (node.at("name") == target) {
          return name;
        }
        if (std::ranges::find(by_depth, name) == by_depth.end()) {
          by_depth.push_back(std::move(name));
        }
      }
    }
  }
  if (target != "inner" || by_depth.size() == 1) {
    observer.at("target").reject(std::format("the case runs no subgraph called `{}`", target));
  }
  return by_depth.back();
}

Json observer_pace(Lowering& lowering, const Node& written) {
  if (!written.is_map()) {
    lowering.sleep_ms += written.number() * typical_event_count;
    return written.json();
  }
  return operation("if", {operation("run"), written.value("subsequent_invocations", 0),
                          written.value("first_invocation", 0)});
}

void lower_observer(Lowering& lowering, const Node& written) {
  const std::string behavior = written.text("behavior", "record");
  // The OTel observer is attached by the assertions that read spans.
  if (behavior == "otel") {
    written.ignore();
    return;
  }
  Json observer = {{"name", written.at("name").text()}};
  const std::string graph = observed_graph(member(lowering.plan, "graphs"), written);
  if (written.text("attach", "graph") == "graph") {
    observer["graph"] = graph;
  } else if (graph != root_graph) {
    written.reject("an observer passed to an invocation has the target `outer`");
  }
  copy_members(written, {"phases"}, observer);
  if (const Node* pace = written.find("sleep_ms_per_event")) {
    observer["sleep_ms"] = observer_pace(lowering, *pace);
  }
  if (behavior == "raise") {
    observer["raises"] = true;
  }
  add_observer(lowering, std::move(observer));
}

void lower_observers(Lowering& lowering) {
  for (const Node& written : lowering.source.items("observers")) {
    lower_observer(lowering, written);
  }
  for (const Node& written : lowering.source.items("queryable_observers")) {
    Json observer = {{"name", written.at("name").text()}};
    if (written.text("kind") != "typed_event_counter") {
      observer["types"] = Json::array({"NodeEvent"});
    }
    add_observer(lowering, std::move(observer));
  }
}

/// Appends the step that reads an observer of the case, and returns the expression for its events.
Json read_observer(Body& body, const Node& name, bool forget = false) {
  bool declared = false;
  for (const std::string_view list : {"observers", "queryable_observers"}) {
    for (const Node& observer : body.lowering.source.items(list)) {
      declared = declared || observer.text("name") == name.text();
    }
  }
  if (!declared) {
    name.reject(std::format("the case declares no observer called `{}`", name.text()));
  }
  body.steps.push_back(
      {{"do", "read_observer"}, {"observer", name.text()}, {"forget", forget}, {"as", "events"}});
  return variable("events");
}

void lower_drain_in_node(Body& body, const Node& written) {
  const Json timeout = timeout_ms(written);
  body.steps.push_back({{"do", "drain_events"}, {"timeout_ms", timeout}, {"as", "summary"}});
  Json record = {{"node", body.name}, {"timeout_ms", timeout}, {"summary", variable("summary")}};
  if (const Node* observer = written.find("snapshot_observer")) {
    record["snapshots"][observer->text()] = read_observer(body, *observer);
  }
  body.steps.push_back(probe_step("node_drain", std::move(record)));
}

void lower_observer_query(Body& body, const Node& written) {
  const std::string& method = written.at("method").text();
  if (method == "get_bucket_for_current_invocation") {
    // A whole bucket can be read only behind a per-invocation drain (observability section 9.4).
    body.lowering.need("graph.drain_events");
    body.steps.push_back({{"do", "await_delivery"}});
  }
  const Json events = read_observer(body, written.at("observer_name"));
  Json value = operation("len", {events});
  if (method != "get_count") {
    value = {{"total", value}, {"events", events}};
  }
  body.steps.push_back(update_step(written.at("state_field").text(), std::move(value)));
}

void lower_bucket_drop(Body& body, const Node& written) {
  read_observer(body, written.at("observer_name"), true);
}

void lower_bucket_absence(Body& body, const Node& written) {
  const Node& drop = body.source.at("then_drop_for_current_invocation");
  const Json events = read_observer(body, drop.at("observer_name"));
  body.steps.push_back(update_step(written.text(), operation("if", {events, false, true})));
}

}  // namespace

void add_observer(Lowering& lowering, Json observer) {
  if (!lowering.plan.contains("graphs")) {
    lowering.source.reject(std::format("the observer `{}` would get no event, as there is no graph",
                                       text_member(observer, "name")));
  }
  lowering.plan["observers"].push_back(std::move(observer));
}

Family observer_family() {
  return {.directives =
              {
                  {"invoke_drain_events_for", lower_drain_in_node},
                  {"capture_queryable_observer_read_into", lower_observer_query},
                  {"then_drop_for_current_invocation", lower_bucket_drop},
                  {"then_assert_bucket_absent_into", lower_bucket_absence},
              },
          .finish = lower_observers};
}

}  // namespace conform::plan
