#include <algorithm>
#include <utility>

#include "harness/explore/shrink/neighbours.hpp"

namespace conform::explore {
namespace {

bool callable_as_branch(Unit& unit) {
  if (unit.kind != Unit::Kind::callable) {
    return false;
  }
  unit.kind = Unit::Kind::branch;
  unit.units.push_back({.body = std::exchange(unit.body, {}),
                        .flaky = std::exchange(unit.flaky, false),
                        .fault = std::exchange(unit.fault, Unit::Fault::none)});
  return true;
}

/// Runs one branch's graph once for each branch.
bool branches_as_fan_out(std::vector<Unit>& units, std::size_t index, bool keep_last) {
  Unit& unit = units[index];
  if (unit.kind != Unit::Kind::branches || (keep_last && unit.units.size() == 1)) {
    return false;
  }
  Unit lane = keep_last ? unit.units.back() : unit.units.front();
  callable_as_branch(lane);
  lane.kind = Unit::Kind::instance;
  lane.skipped = false;
  unit.instances = unit.lanes();
  unit.kind = Unit::Kind::fan_out;
  unit.units = {std::move(lane)};
  return true;
}

bool dispatcher_as_subgraph(Unit& unit) {
  if (!unit.dispatches() || unit.units.front().has_body()) {
    return false;
  }
  unit.kind = Unit::Kind::subgraph;
  unit.instances = 1;
  unit.units = std::vector(unit.units.front().units);
  return true;
}

/// Gives the middleware of an instance or branch to its nodes, which needs no capability.
bool lane_middleware_on_nodes(Unit& unit) {
  if (!unit.is_lane() || unit.has_body()) {
    return false;
  }
  Script& first = unit.units.front().pre;
  first.insert(first.begin(), unit.pre.begin(), unit.pre.end());
  Script& last = unit.units.back().post;
  last.insert(last.end(), unit.post.begin(), unit.post.end());
  return without_middleware(unit);
}

bool middleware_in_body(Unit& unit) {
  if (!unit.has_body()) {
    return false;
  }
  unit.body.insert(unit.body.begin(), unit.pre.begin(), unit.pre.end());
  unit.body.insert(unit.body.end(), unit.post.begin(), unit.post.end());
  return without_middleware(unit);
}

}  // namespace

std::vector<Scenario> replacements(const Failure& failure, const Repertoire& repertoire) {
  Neighbours neighbours(failure.scenario);
  if (failure.symptom.surface == Surface::observations && repertoire.checks.spans) {
    neighbours.add_checks(only(Surface::spans, failure.scenario.checks));
  }
  neighbours.at_each_unit(
      [](Unit& unit) { return unit.fails() && changed_to(unit.fault, Unit::Fault::raises); });
  neighbours.at_each_unit(dispatcher_as_subgraph);
  neighbours.at_each_unit(callable_as_branch);
  if (std::ranges::count(repertoire.composites, Unit::Kind::fan_out) > 0) {
    for (const bool keep_last : {false, true}) {
      neighbours.at_each_child([&](std::vector<Unit>& units, std::size_t index) {
        return branches_as_fan_out(units, index, keep_last);
      });
    }
  }
  neighbours.at_each_unit(lane_middleware_on_nodes);
  neighbours.at_each_unit(middleware_in_body);
  for (const Step::Kind kind : repertoire.calls) {
    for (const Step::Kind plainer : repertoire.calls) {
      if (plainer < kind) {
        neighbours.replace_each_step(kind, plainer);
      }
    }
  }
  // A provider call gives way to other tasks, as a tool call does only with a pause after it.
  for (const Step::Kind kind : repertoire.calls) {
    neighbours.at_each_step(kind, [&](Script& script, Script::iterator step) {
      step->variant = 0;
      const bool replaced = changed_to(step->kind, repertoire.calls.front());
      script.insert(step + 1, {.kind = repertoire.pauses.back()});
      return replaced;
    });
  }
  // A barrier, which comes last, is the pause whose effect depends least on the scheduler.
  for (const Step::Kind pause : repertoire.pauses) {
    neighbours.replace_each_step(pause, repertoire.pauses.back());
  }
  return std::move(neighbours.scenarios);
}

}  // namespace conform::explore
