#include "harness/explore/model/graphs.hpp"

#include <array>
#include <format>
#include <string>
#include <utility>

#include "harness/explore/document.hpp"
#include "harness/explore/model/calls.hpp"
#include "harness/explore/model/state.hpp"

namespace conform::explore {
namespace {

/// The key of each `Step::Kind`. Only a portable case has a user's span.
constexpr std::array step_directives{"calls_tool",   "calls_llm", "calls_embed",
                                     "calls_rerank", "",          "augment_metadata",
                                     "yields",       "sleep_ms",  "awaits_event_delivery"};

Json call_arguments(const Step& call) {
  const Json& variant = variant_of(call);
  Json arguments = variant.at("call");
  if (call.kind == Step::Kind::tool) {
    arguments["tool_name"] = call.tool_name();
    arguments["mock_tool"][call.fails ? "raises" : "returns"] =
        variant.at(call.fails ? "refusal" : "reply");
  } else {
    arguments["model"] = model_of(call);
  }
  if (call.retried) {
    arguments["retry"]["max_attempts"] = 2;
  }
  if (call.delayed) {
    arguments["reply_delay_ms"] = delay_ms;
  }
  return arguments;
}

Json step_arguments(const Step& step) {
  if (step.kind == Step::Kind::metadata) {
    return {{step.metadata_key(), step.from_item ? "item" : plain_metadata}};
  }
  if (step.is_call()) {
    return call_arguments(step);
  }
  return step.kind == Step::Kind::sleep ? Json(delay_ms) : Json(true);
}

Json script_directives(const Script& script) {
  Json directives = Json::object();
  for (const Step& step : script) {
    if (step.is_call() && variant_of(step).contains("prompt")) {
      directives["renders_prompt"] = variant_of(step).at("prompt").at("name");
    }
    directives[step.from_item ? "augment_metadata_from_field"
                              : step_directives.at(static_cast<std::size_t>(step.kind))] =
        step_arguments(step);
  }
  return directives;
}

Json body_directives(const Unit& unit, bool with_trail) {
  Json directives = script_directives(unit.body);
  if (unit.flaky) {
    directives["flaky"]["fail_count"] = 1;
  } else if (unit.fault == Unit::Fault::first_run) {
    directives["flaky"]["fail_first_invocation_only"] = true;
  } else if (unit.fault == Unit::Fault::raises) {
    directives["raises"] = "Broken.";
  }
  if (with_trail && unit.fault != Unit::Fault::raises) {
    directives["update"]["trail"] =
        unit.fault == Unit::Fault::reducer ? Json(0) : Json::array({unit.name});
  }
  if (unit.loops) {
    directives["update"]["primed"] = true;
    directives["update_from_field"]["done"] = "primed";
  }
  return directives.empty() ? Json{{"update", Json::object()}} : directives;
}

void add_middleware(const Unit& unit, Json& site) {
  Json chain = Json::array();
  if (unit.retried) {
    chain.push_back({{"type", "retry"},
                     {"max_attempts", attempts_of(unit)},
                     {"classifier", "transient_marker"}});
  }
  Json steps = {{"type", "steps"}};
  for (const auto& [phase, script] : {std::pair{"pre", &unit.pre}, {"post", &unit.post}}) {
    if (!script->empty()) {
      steps[phase] = script_directives(*script);
    }
  }
  if (steps.size() > 1) {
    chain.push_back(std::move(steps));
  }
  if (!chain.empty()) {
    site[unit.kind == Unit::Kind::instance ? "instance_middleware" : "middleware"] =
        std::move(chain);
  }
}

/// The edge that leaves a node of a graph that has this many instances.
Json edge_after(const std::vector<Unit>& nodes, std::size_t index, int instances) {
  const auto name_at = [&](std::size_t at) { return at < nodes.size() ? nodes[at].name : "END"; };
  const Unit& node = nodes[index];
  Json edge = {{"from", node.name}};
  const auto choose = [&](const char* field, const Json& value, std::size_t otherwise) {
    edge["condition"] = {{"if_field", field},
                         {"equals", value},
                         {"then", name_at(index + 1)},
                         {"else", name_at(otherwise)}};
  };
  const Unit::Route route = index + 1 < nodes.size() ? nodes[index + 1].route : Unit::Route::plain;
  if (node.fault == Unit::Fault::edge) {
    edge["condition"] = {{"callable", "edge_raises"}, {"message", "Broken."}};
  } else if (node.fault == Unit::Fault::routing) {
    edge["condition"] = {{"callable", "state_field_read"}, {"field", "next"}};
  } else if (node.loops) {
    choose("done", true, 0);
  } else if (route == Unit::Route::last_instance) {
    choose("item", item_of(instances - 1), index + 2);
  } else if (route != Unit::Route::plain) {
    choose("wanted", route == Unit::Route::bypassed, index + 2);
  } else {
    edge["to"] = name_at(index + 1);
  }
  return edge;
}

/// Writes graphs, and gathers the subgraphs that they run.
class GraphWriter {
 public:
  explicit GraphWriter(bool with_trail) : with_trail_(with_trail) {}

  Json subgraphs = Json::object();

  Json graph(const Unit& owner, int instances) {
    Json nodes = Json::object();
    Json edges = Json::array();
    for (const Unit& unit : owner.units) {
      nodes[unit.name] = node(unit);
      edges.push_back(edge_after(owner.units, edges.size(), instances));
    }
    return {{"state", {{"fields", state_fields(owner, with_trail_)}}},
            {"entry", owner.units.front().name},
            {"nodes", std::move(nodes)},
            {"edges", std::move(edges)}};
  }

 private:
  /// Inner graphs are declared before those that run them. Equal ones are declared once, unless
  /// they would share the count of a mock's failures.
  std::string declare(const Unit& owner, int instances) {
    Json written = graph(owner, instances);
    for (const auto& declared : subgraphs.items()) {
      if (declared.value() == written && !any_unit(owner, &Unit::flaky)) {
        return declared.key();
      }
    }
    std::string name = std::format("graph_{}", subgraphs.size() + 1);
    subgraphs[name] = std::move(written);
    return name;
  }

  /// A function or a subgraph, as a node or as a branch.
  Json work(const Unit& unit) {
    if (unit.has_body()) {
      Json body = body_directives(unit, with_trail_);
      return unit.is_lane() ? Json{{"call", std::move(body)}} : body;
    }
    Json written = {{"subgraph", declare(unit, 1)}};
    if (with_trail_) {
      written["outputs"]["trail"] = "trail";
    }
    return written;
  }

  Json node(const Unit& unit) {
    Json written = Json::object();
    if (unit.dispatches()) {
      const bool is_fan_out = unit.kind == Unit::Kind::fan_out;
      Json settings = is_fan_out ? fan_out(unit) : branches(unit);
      if (unit.collects) {
        settings["error_policy"] = "collect";
      }
      written[is_fan_out ? "fan_out" : "parallel_branches"] = std::move(settings);
    } else {
      written = work(unit);
    }
    add_middleware(unit, written);
    return written;
  }

  Json fan_out(const Unit& unit) {
    const Unit& instance = unit.units.front();
    Json written = {{"subgraph", declare(instance, unit.instances)}};
    if (const std::string items = items_field(unit); !items.empty()) {
      written["items_field"] = items;
      written["item_field"] = "item";
    } else {
      written["count"] = unit.instances;
    }
    written["collect_field"] = with_trail_ ? "trail" : "item";
    written["target_field"] = with_trail_ ? "trail" : "results";
    if (unit.serial) {
      written["concurrency"] = 1;
    }
    add_middleware(instance, written);
    return written;
  }

  Json branches(const Unit& unit) {
    Json written = Json::object();
    for (const Unit& lane : unit.units) {
      Json branch = work(lane);
      if (lane.skipped) {
        branch["when"]["field"] = "wanted";
      }
      add_middleware(lane, branch);
      written["branches"][lane.name] = std::move(branch);
    }
    return written;
  }

  bool with_trail_;
};

}  // namespace

Json write_graphs(const Scenario& scenario) {
  GraphWriter writer(scenario.checks.state);
  const Json outermost = writer.graph(scenario.root, 1);
  Json keys = Json::object();
  if (!writer.subgraphs.empty()) {
    keys["subgraphs"] = std::move(writer.subgraphs);
  }
  keys.update(outermost);
  return keys;
}

}  // namespace conform::explore
