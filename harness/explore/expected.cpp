#include "harness/explore/expected.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "harness/explore/expect/facts.hpp"
#include "harness/explore/expect/metrics.hpp"
#include "harness/explore/expect/trees.hpp"
#include "harness/explore/model/calls.hpp"

namespace conform::explore {
namespace {

/// A subgraph node is left out: engines differ on whether it has events. Chains are aligned to a
/// namespace (graph-engine §6), which a lane's middleware and a callable branch lack, so their
/// calls are only counted.
void expect_events(Json& block, const Happening& invocation, const Scenario& scenario,
                   bool is_whole) {
  const auto add = [&](const char* type, Actor actor, const Facts& facts) {
    Json event = marked_entry(actor);
    add_fields(event, Surface::events, facts, scenario);
    block["observers"][type]["contains_events"].push_back(std::move(event));
  };
  std::map<std::string, int> counts;
  for_each_happening(invocation, [&](const Happening& happening) {
    if (happening.call != nullptr) {
      const CallKind& kind = kind_of(*happening.call);
      const char* type = happening.raised ? kind.failure_event : kind.event;
      ++counts[type];
      if (!happening.unit->is_lane()) {
        add(type, happening.actor, facts_of(happening, scenario));
      }
    } else if (happening.actor == Actor::node || happening.actor == Actor::dispatcher) {
      Facts facts = facts_of(happening, scenario);
      facts.groups.insert(facts.groups.begin(), "started");
      add("NodeEvent", happening.actor, facts);
      if (scenario.checks.details) {
        facts.groups.front() = "completed";
        add("NodeEvent", happening.actor, facts);
      }
    }
  });
  for (const auto& [type, count] : counts) {
    if (is_whole && scenario.checks.details && scenario.checks.field.empty()) {
      block["observers"][type]["event_count"] = {{"event_type", type}, {"count", count}};
    }
  }
}

/// Graph-engine §4, and pipeline-utilities §9.5 and §11.5. A subgraph may pass on an error with its
/// own state or its parent's.
void expect_error(Json& block, const Happening& invocation, const Checks& checks) {
  block["outcome"] = "errored";
  const Happening& node = last_node(invocation);
  const Unit::Fault fault = node.unit->fault;
  if (node.actor == Actor::node && checks.details && checks.field.empty()) {
    const bool is_refused =
        fault == Unit::Fault::call && node.unit->body.back().kind != Step::Kind::tool;
    block["error"]["category"] =
        is_refused ? variant_of(node.unit->body.back()).at("refused").at("category")
                   : Json(category_of(fault));
  }
  const bool has_merged = fault == Unit::Fault::edge || fault == Unit::Fault::routing;
  if (checks.state && node.actor != Actor::subgraph && !has_merged) {
    block["recoverable_state"] = node.states.back();
  }
}

/// Pipeline-utilities §10.4 and §10.7. The state shows what a resumed run lost or merged twice.
/// These show work that it did again, where no schedule decides how far the first run got.
void expect_no_repeats(Json& block, const Happening& invocation, const Unit& root) {
  const bool is_serial = !any_unit(root, [](const Unit& unit) { return unit.dispatches(); });
  int fan_outs = 0;
  const Unit* killed_fan_out = nullptr;
  for_each_unit(root, [&](const Unit& unit) {
    fan_outs += unit.kind == Unit::Kind::fan_out ? 1 : 0;
    if (unit.serial && unit.units.front().fault == Unit::Fault::killed) {
      killed_fan_out = &unit;
    }
  });
  if (killed_fan_out != nullptr && fan_outs == 1) {
    for (int index = 1; index < killed_fan_out->instances; ++index) {
      block["instances_executed_during_resume"].push_back(index);
    }
  }
  if (!is_serial) {
    return;
  }
  Json executed = Json::array();
  bool has_crashed = false;
  for_each_happening(invocation, [&](const Happening& happening) {
    const Unit::Fault fault = happening.unit->fault;
    if (happening.actor == Actor::node && !happening.raised &&
        (has_crashed || fault == Unit::Fault::first_run)) {
      executed.push_back(happening.name);
    }
    has_crashed = has_crashed || happening.unit->crashes();
  });
  block["nodes_executed_during_resume"] = std::move(executed);
}

/// Takes the marks out of the entries, and lists them in the order written.
void gather_actors(Json& value, Actors& actors) {
  if (value.is_object() && value.contains(actor_mark)) {
    actors.push_back(static_cast<Actor>(value.at(actor_mark).get<int>()));
    value.erase(actor_mark);
  }
  if (value.is_structured()) {
    for (Json& inner : value) {
      gather_actors(inner, actors);
    }
  }
}

}  // namespace

Json write_expected(const Scenario& scenario, const Happening& invocation, Actors& actors) {
  const Checks& checks = scenario.checks;
  bool is_whole = true;
  for_each_happening(invocation, [&](const Happening& happening) {
    is_whole = is_whole && happening.cancelled.empty();
  });
  Json block = Json::object();
  if (invocation.raised) {
    expect_error(block, invocation, checks);
  } else if (checks.state) {
    block["final_state"] = invocation.state_after;
  }
  if (any_unit(scenario.root, &Unit::crashes)) {
    expect_no_repeats(block, invocation, scenario.root);
  }
  if (checks.spans) {
    expect_trees(block, Surface::spans, invocation, scenario);
  }
  if (checks.observations) {
    expect_trees(block, Surface::observations, invocation, scenario);
  }
  if (checks.events) {
    expect_events(block, invocation, scenario, is_whole);
  }
  if (checks.spans && scenario.options.metrics && is_whole) {
    if (Json metrics = expected_metrics(invocation, scenario); !metrics.empty()) {
      block["metrics"] = std::move(metrics);
    }
  }
  if (block.empty()) {
    block["outcome"] = "completed";
  }
  gather_actors(block, actors);
  return block;
}

}  // namespace conform::explore
