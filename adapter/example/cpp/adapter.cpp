// The smallest adapter on the C++ interface: nodes in a row, which update the state or raise.
// `invoke` stands where your engine would. docs/writing-an-adapter.md says how to build it.
#include <iostream>
#include <set>
#include <string>

#include "adapter/protocol/serve.hpp"

namespace {

using conform::Json;
using conform::member;

[[noreturn]] void lack(const std::string& what) {
  throw conform::protocol::Unsupported(what, "the example stops short of it");
}

/// A key that an adapter passes over could turn a failure into a pass.
void allow_only(const Json& object, const std::set<std::string>& keys) {
  for (const auto& entry : object.items()) {
    if (!keys.contains(entry.key())) {
      lack(entry.key());
    }
  }
}

const Json& item_with(const Json& list, const std::string& key, const Json& value) {
  for (const Json& item : list) {
    if (item.at(key) == value) {
      return item;
    }
  }
  lack("invalid graphs");
}

/// Returns the error that the steps raise, or null.
Json run_steps(const Json& steps, Json& state) {
  for (const Json& step : steps) {
    allow_only(step, {"do", "fields", "error"});
    if (step.at("do") == "raise") {
      Json error = {{"type", "RuntimeError"}, {"message", ""}};
      error.update(step.at("error"));
      return error;
    }
    if (step.at("do") != "update" || !step.at("fields").is_object()) {
      lack("step " + conform::text_member(step, "do"));
    }
    for (const auto& field : step.at("fields").items()) {
      if (field.value().is_structured()) {
        lack("expressions");
      }
      state[field.key()] = field.value();
    }
  }
  return nullptr;
}

Json invoke(const Json& graph, const Json& initial) {
  allow_only(graph, {"fields", "entry", "nodes", "edges"});
  Json state = Json::object();
  for (const auto& field : graph.at("fields").items()) {
    allow_only(field.value(), {"type", "default"});
    state[field.key()] = member(field.value(), "default");
  }
  state.update(initial);
  for (Json name = graph.at("entry"); !name.is_null();) {
    const Json& node = item_with(graph.at("nodes"), "name", name);
    allow_only(node, {"name", "steps"});
    if (const Json cause = run_steps(node.at("steps"), state); !cause.is_null()) {
      const Json error = {{"type", "NodeException"},
                          {"message", "a node raised"},
                          {"category", "node_exception"},
                          {"node_name", name},
                          {"cause", cause}};
      return {{"outcome", "errored"}, {"error", error}};
    }
    const Json& edge = item_with(graph.at("edges"), "from", name);
    allow_only(edge, {"from", "to"});
    name = edge.at("to");
  }
  return {{"outcome", "completed"}, {"state", state}};
}

class ExampleAdapter final : public conform::protocol::Adapter {
 public:
  [[nodiscard]] conform::protocol::Description describe() const override {
    return {.engine_name = "example", .engine_version = "1.0.0", .features = {"graph"}};
  }

  Json run(const Json& plan) override {
    allow_only(plan, {"features", "graphs", "actions"});
    Json results = Json::array();
    for (const Json& action : plan.at("actions")) {
      allow_only(action, {"do", "graph", "state"});
      if (action.at("do") != "invoke") {
        lack("action " + conform::text_member(action, "do"));
      }
      const Json& graph = member(plan.at("graphs"), conform::text_member(action, "graph"));
      results.push_back(invoke(graph, action.at("state")));
    }
    return {{"results", results}};
  }
};

}  // namespace

int main() {
  ExampleAdapter adapter;
  conform::protocol::serve(adapter, std::cin, std::cout);
}
