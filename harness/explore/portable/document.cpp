#include "harness/explore/portable/document.hpp"

#include <algorithm>
#include <format>
#include <set>
#include <string>
#include <utility>

#include "harness/explore/document.hpp"
#include "harness/explore/repertoire.hpp"

namespace conform::explore {
namespace {

Json portable_steps(const Script& script) {
  const Json sleep = {{"sleep_ms", delay_ms}};
  Json steps = Json::array();
  for (const Step& step : script) {
    if (step.delayed || step.kind == Step::Kind::sleep) {
      steps.push_back(sleep);
    }
    if (step.is_call()) {
      steps.push_back(step.kind == Step::Kind::user_span ? "span" : "call");
    } else if (step.kind == Step::Kind::yield) {
      steps.push_back("yield");
    }
  }
  return steps;
}

/// Every node makes a call, without which its span could not be told from its twin's.
Json portable_body(const Unit& unit) {
  Json steps = portable_steps(unit.body);
  if (std::ranges::count(unit.body, Step::Kind::llm, &Step::kind) == 0) {
    steps.push_back("call");
  }
  if (unit.flaky) {
    steps.push_back({{"fails", "raise"}, {"times", 1}});
  }
  return steps;
}

void add_wrappers(const Unit& unit, Json& written) {
  const std::string suffix = unit.kind == Unit::Kind::instance ? "_instance" : "";
  for (const auto& [phase, script] : {std::pair{"before", &unit.pre}, {"after", &unit.post}}) {
    if (!script->empty()) {
      written[phase + suffix] = portable_steps(*script);
    }
  }
}

Json portable_nodes(const Unit& owner, const std::set<std::string>& enclosing);

Json portable_node(const Unit& unit, const std::set<std::string>& enclosing) {
  Json written = Json::object();
  if (unit.retried) {
    written["attempts"] = attempts_of(unit);
  }
  add_wrappers(unit, written);
  if (unit.kind == Unit::Kind::function) {
    if (written.empty()) {
      return portable_body(unit);
    }
    written["steps"] = portable_body(unit);
  } else if (unit.kind == Unit::Kind::subgraph) {
    written["nodes"] = portable_nodes(unit, enclosing);
  } else if (unit.kind == Unit::Kind::fan_out) {
    written["instances"] = unit.instances;
    add_wrappers(unit.units.front(), written);
    written["nodes"] = portable_nodes(unit.units.front(), enclosing);
  } else {
    for (std::size_t index = 0; index < unit.units.size(); ++index) {
      Json& branch = written["branches"][std::format("branch_{}", index + 1)];
      add_wrappers(unit.units[index], branch);
      branch["nodes"] = portable_nodes(unit.units[index], enclosing);
    }
  }
  return written;
}

/// A node may have the name of any other but one that encloses it.
Json portable_nodes(const Unit& owner, const std::set<std::string>& enclosing) {
  Json nodes = Json::object();
  for (const Unit& unit : owner.units) {
    const std::string name =
        unit.name + (enclosing.contains(unit.name) ? std::to_string(enclosing.size()) : "");
    std::set<std::string> names = enclosing;
    names.insert(name);
    nodes[name] = portable_node(unit, names);
  }
  return nodes;
}

}  // namespace

Json portable_fixture(const Scenario& scenario) {
  Json fixture = Json::object();
  if (relies_on_lane_lineage(scenario.root)) {
    fixture["requires_capability"][boundary_lineage] = true;
  }
  fixture["portable_graph"] = portable_nodes(labelled(scenario).root, {});
  fixture["expected"]["outcome"] = "completed";
  return fixture;
}

}  // namespace conform::explore
