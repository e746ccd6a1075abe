#include <utility>

#include "harness/plan/graph_builder.hpp"

namespace conform::plan {
namespace {

/// Fields for a fan-out that does not say where its item, or its results, go.
constexpr std::string_view implicit_item_field = "fan_out_item";
constexpr std::string_view implicit_target_field = "fan_out_results";

/// In `mapping.inputs`, stands for the instance's item.
constexpr std::string_view item_placeholder = "<fan_out_item>";

/// Projects into the subgraph whatever it reads without declaring.
void lend_fields(StateSchema& parent, const StateSchema& child, Json& site) {
  for (const std::string& field : child.borrowed) {
    if (parent.fields.emplace(field, Json(child.fields.at(field))).second) {
      parent.borrowed.insert(field);
    }
    site["inputs"][field] = field;
  }
}

/// A middleware that fills the instance's undeclared fields from the members of its item.
Json unpack_item(Lowering& lowering, const StateSchema& instance, const std::string& item_field) {
  lowering.need("middleware");
  Json middleware = {{"kind", "steps"}};
  for (const std::string& field : instance.borrowed) {
    middleware["overlay"][field] = operation("get", {state_field(item_field), field});
  }
  return middleware;
}

/// A number, null, or a named function of the state.
Json fan_out_quantity(const Node& written) {
  if (!written.is_map()) {
    return written.json();
  }
  Json value = state_field(written.at("field").text());
  if (written.at("callable").text() == "state_field_read") {
    return value;
  }
  const Json chunks =
      operation("//", {operation("len", {value}), written.at("chunk_size").integer()});
  return operation("if", {chunks, chunks, 1});
}

/// The spelling `mapping: {inputs, outputs}`, whose first output is the collected one.
void read_fan_out_mapping(const Node& mapping, Json& fan_out) {
  for (const Node& input : mapping.items("inputs")) {
    if (input.text() == item_placeholder) {
      fan_out["item_field"] = input.key;
    } else {
      fan_out["inputs"][input.key] = input.text();
    }
  }
  for (const Node& output : mapping.items("outputs")) {
    if (fan_out.contains("target_field")) {
      fan_out["extra_outputs"][output.key] = output.text();
    } else {
      fan_out["target_field"] = output.key;
      fan_out["collect_field"] = output.text();
    }
  }
}

Json fan_out_settings(const Node& written) {
  Json fan_out = Json::object();
  copy_members(written,
               {"items_field", "item_field", "collect_field", "target_field", "error_policy",
                "errors_field", "on_empty", "count_field", "inputs", "extra_outputs"},
               fan_out);
  for (const std::string key : {"count", "concurrency"}) {
    if (const Node* quantity = written.find(key)) {
      fan_out[key] = fan_out_quantity(*quantity);
    }
  }
  if (written.text("concurrent_mode") == "serial") {
    fan_out["concurrency"] = 1;
  }
  if (const Node* mapping = written.find("mapping")) {
    read_fan_out_mapping(*mapping, fan_out);
  }
  return fan_out;
}

/// Where the fixture names no result, collects a field that the instance writes into the parent's
/// field of that name, or else the items into a list that the parent appends to.
void choose_collection(const GraphDraft& instance, StateSchema& parent, Json& fan_out) {
  for (const std::string& field : instance.written_fields) {
    if (!fan_out.contains("collect_field") && parent.fields.contains(field)) {
      fan_out["collect_field"] = field;
      fan_out.emplace("target_field", Json(field));
    }
  }
  fan_out.emplace("collect_field", Json(text_member(fan_out, "item_field")));
  for (const auto& field : parent.fields.items()) {
    for (const Json& reducer : member(field.value(), "reducers")) {
      if (reducer.at("name") == "append") {
        fan_out.emplace("target_field", Json(field.key()));
      }
    }
  }
  if (fan_out.emplace("target_field", Json(implicit_target_field)).second) {
    parent.fields.emplace(implicit_target_field, implicit_field(Json::array()));
  }
}

}  // namespace

Json GraphBuilder::lower_subgraph_node(const Node& written, GraphDraft& parent,
                                       const Declarations& scope) {
  const Node& name = written.at("subgraph");
  const GraphDraft& child = subgraph_named(name, scope);
  Json node = {{"graph", name.text()}};
  copy_members(written, {"inputs", "outputs", "projects_in", "projects_out"}, node);
  if (const Node* mapping = written.find("mapping")) {
    copy_members(*mapping, {"inputs", "outputs"}, node);
  }
  lend_fields(parent.state, child.state, node);
  return node;
}

Json GraphBuilder::lower_fan_out(const Node& node, GraphDraft& parent, const Declarations& scope) {
  const Node& written = node.at("fan_out");
  Json fan_out = fan_out_settings(written);
  const std::string items = text_member(fan_out, "items_field");
  if (!items.empty() && fan_out.emplace("item_field", Json(implicit_item_field)).second &&
      parent.state.fields.emplace(items, implicit_field(Json::array())).second) {
    parent.state.borrowed.insert(items);
  }
  const std::string item_field = text_member(fan_out, "item_field");
  const Node& name = written.at(written.has("inner_subgraph") ? "inner_subgraph" : "subgraph");
  fan_out["graph"] = name.text();
  ++fan_out_depth_;
  GraphDraft& instance = subgraph_named(name, scope, item_field);
  --fan_out_depth_;
  // A fixture that does not care for the items may name any field for them.
  if (!item_field.empty() && !lowering_.infers(Inferred::faulty_graph)) {
    instance.state.fields.emplace(item_field, implicit_field(nullptr));
  }
  choose_collection(instance, parent.state, fan_out);

  Body body{.lowering = lowering_, .source = written, .name = node.key, .state = instance.state};
  if (const Node* list = written.find("instance_middleware")) {
    append_middleware(body, *list);
  }
  lower_directives(body, written);
  if (item_field.empty()) {
    lend_fields(parent.state, instance.state, fan_out);
  } else if (!instance.state.borrowed.empty()) {
    fan_out["middleware"].push_back(unpack_item(lowering_, instance.state, item_field));
  }
  append_wrappers(body, fan_out);
  return fan_out;
}

Json GraphBuilder::lower_branch(const Node& written, GraphDraft& parent,
                                const Declarations& scope) {
  const std::string& name = written.is_text() ? written.text() : written.key;
  Json branch = {{"name", name}};
  StateSchema* state = &parent.state;
  if (const Node* graph = written.is_text() ? &written : written.find("subgraph")) {
    state = &subgraph_named(*graph, scope).state;
    branch["graph"] = graph->text();
  }
  Body wrapper{.lowering = lowering_, .source = written, .name = name, .state = *state};
  if (written.is_map()) {
    copy_members(written, {"inputs", "outputs"}, branch);
    lower_directives(wrapper, written);
    if (const Node* call = written.find("call")) {
      Body body{.lowering = lowering_, .source = *call, .name = name, .state = parent.state};
      lower_directives(body, *call);
      branch["steps"] = std::move(body.steps);
      wrapper.middleware.insert(wrapper.middleware.end(), body.middleware.begin(),
                                body.middleware.end());
    }
    if (const Node* when = written.find("when")) {
      branch["when"] = lower_condition(*when, parent.state);
    }
  }
  if (branch.contains("steps") || branch.contains("when")) {
    lowering_.need("parallel_branches.callable");
  }
  if (branch.contains("graph")) {
    lend_fields(parent.state, *state, branch);
  }
  append_wrappers(wrapper, branch);
  return branch;
}

Json GraphBuilder::lower_branches(const Node& written, GraphDraft& parent,
                                  const Declarations& scope) {
  Json node = {{"branches", Json::array()}};
  for (const Node& branch : written.items("branches")) {
    node["branches"].push_back(lower_branch(branch, parent, scope));
  }
  copy_members(written, {"error_policy", "errors_field"}, node);
  return node;
}

}  // namespace conform::plan
