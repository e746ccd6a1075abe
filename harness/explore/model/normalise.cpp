#include "harness/explore/model/normalise.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <utility>

#include "harness/explore/model/calls.hpp"

namespace conform::explore {
namespace {

/// What the units above one mean for it.
struct Surroundings {
  /// A failure here reaches a retry, and cancels nothing on its way.
  bool recoverable = false;
  /// A retry or a loop may run it again.
  bool rerun = false;
  /// It may run more than once, for that reason or in several instances.
  bool repeated = false;
  /// A failure here would cancel work that is then run again, from a point that nothing fixes.
  bool must_succeed = false;
  bool under_retry = false;
  bool in_lane = false;
  bool skipped = false;
  /// Its state is that of a fan-out instance.
  bool has_item = false;
  bool is_last = false;
};

void normalise_steps(Unit& unit, const Surroundings& around) {
  for (Script* script : {&unit.pre, &unit.body, &unit.post}) {
    std::set<Step::Kind> seen;
    std::erase_if(*script, [&](const Step& step) { return !seen.insert(step.kind).second; });
    for (Step& step : *script) {
      step.fails = false;
      step.delayed = step.delayed && step.is_call();
      // The mock's one refusal would go to whichever execution came first.
      step.retried = step.retried && step.kind == Step::Kind::llm && !around.repeated;
      step.from_item = step.from_item && step.kind == Step::Kind::metadata && around.has_item;
      // Only the first call's refusal is one to retry. And a prompt that middleware renders would
      // be the active one of all that it wraps.
      if (step.retried || !step.is_call() ||
          (step.variant > 0 && script != &unit.body && variant_of(step).contains("prompt"))) {
        step.variant = 0;
      }
    }
  }
  if (unit.fault == Unit::Fault::call) {
    while (!unit.body.back().is_call()) {
      unit.body.pop_back();
    }
    unit.body.back().fails = true;
    unit.body.back().retried = false;
  }
}

Unit::Fault possible_fault(const Unit& unit, const Surroundings& around) {
  using Fault = Unit::Fault;
  if (unit.fault == Fault::killed) {
    // Pipeline-utilities §10.3 names the saves, and an instance's nodes are not told apart by name.
    const bool is_saved =
        unit.kind == Unit::Kind::function || unit.dispatches() || unit.kind == Unit::Kind::instance;
    return is_saved && !around.in_lane ? unit.fault : Fault::none;
  }
  if (unit.fault == Fault::none || !unit.has_body() || around.skipped) {
    return Fault::none;
  }
  if (unit.fault == Fault::first_run) {
    return unit.fault;
  }
  if (around.must_succeed) {
    return Fault::none;
  }
  if (unit.fault == Fault::call) {
    return std::ranges::any_of(unit.body, &Step::is_call) ? unit.fault : Fault::raises;
  }
  // The rest come after the node's middleware, where engines differ on which span is open.
  const bool is_bare = unit.kind == Unit::Kind::function && !around.under_retry && !unit.retried &&
                       unit.pre.empty() && unit.post.empty();
  return is_bare && (around.is_last || unit.fault == Fault::reducer) ? unit.fault : Fault::raises;
}

/// A node has one outgoing edge, which can serve only one condition. Returns how many nodes loop.
std::size_t normalise_edges(Unit& holder) {
  std::size_t looped = 0;
  bool edge_is_free = false;
  for (std::size_t index = 0; index < holder.units.size(); ++index) {
    Unit& unit = holder.units[index];
    const bool can_tell =
        unit.route != Unit::Route::last_instance || holder.kind == Unit::Kind::instance;
    if (!edge_is_free || unit.is_lane() || !can_tell) {
      unit.route = Unit::Route::plain;
    }
    unit.loops = unit.loops && looped == 0 && unit.kind == Unit::Kind::function &&
                 unit.route == Unit::Route::plain && unit.fault == Unit::Fault::none;
    looped = unit.loops ? index + 1 : looped;
    edge_is_free = !unit.loops && unit.route == Unit::Route::plain;
  }
  return looped;
}

void normalise_traits(Unit& unit, const Surroundings& around) {
  if (unit.kind == Unit::Kind::branches && unit.lanes() == 0) {
    unit.units.front().skipped = false;
  }
  unit.serial = unit.serial && unit.instances > 1;
  unit.collects = unit.collects && unit.dispatches();
  unit.detached =
      unit.detached && (unit.kind == Unit::Kind::subgraph || unit.kind == Unit::Kind::fan_out);
  unit.fault = possible_fault(unit, around);
  unit.flaky = unit.flaky && unit.has_body() && unit.fault == Unit::Fault::none;
  // The spec does not say whether a subgraph node has a span for each attempt.
  unit.retried =
      (unit.retried && unit.kind != Unit::Kind::subgraph) || (unit.flaky && !around.recoverable);
  // A fixture picks out these by their names.
  if (unit.detached || unit.fault == Unit::Fault::killed) {
    unit.name.clear();
  }
}

void normalise_unit(Unit& unit, Surroundings around) {
  around.skipped = around.skipped || unit.skipped;
  normalise_traits(unit, around);
  around.recoverable = (around.recoverable || unit.retried) && unit.lanes() <= 1 && !unit.collects;
  around.under_retry = around.under_retry || unit.retried;
  around.rerun = around.rerun || unit.retried;
  around.repeated = around.repeated || around.rerun;
  around.has_item = unit.is_lane() ? unit.kind == Unit::Kind::instance : around.has_item;
  normalise_steps(unit, around);

  around.must_succeed = around.must_succeed || (around.rerun && unit.can_cancel());
  around.repeated = around.repeated || unit.instances > 1;
  around.in_lane = around.in_lane || unit.is_lane();
  around.has_item = unit.kind == Unit::Kind::instance;
  const std::size_t looped = normalise_edges(unit);
  std::set<std::string> taken;
  for (std::size_t index = 0; index < unit.units.size(); ++index) {
    Unit& inner = unit.units[index];
    if (inner.kind == Unit::Kind::instance || !taken.insert(inner.name).second) {
      inner.name.clear();
    }
    Surroundings own = around;
    own.rerun = own.rerun || index < looped;
    own.is_last = index + 1 == unit.units.size();
    normalise_unit(inner, own);
  }
  if (unit.kind == Unit::Kind::fan_out && unit.units.front().fault == Unit::Fault::killed) {
    unit.name.clear();
  }
}

/// Nothing fixes how far a run gets before it crashes, so a resumed scenario is judged by its
/// state. Pipeline-utilities §10.4 resumes in topological order, which says nothing of loops and
/// detours.
void normalise_resume(Scenario& scenario) {
  bool crashed = false;
  for_each_unit(scenario.root, [&](Unit& unit) {
    if (!unit.crashes() || std::exchange(crashed, true)) {
      unit.fault = Unit::Fault::none;
    }
    unit.route = Unit::Route::plain;
    unit.loops = unit.collects = unit.detached = false;
  });
  for_each_script(scenario.root, [](Script& script) {
    std::erase_if(script, [](const Step& step) { return !step.is_pause(); });
  });
  scenario.checks = {.state = true};
  scenario.options = {};
}

/// Keeps only the names that are shared, and calls them a, b, c in the order of their first use.
void normalise_names(Unit& root) {
  std::map<std::string, int> uses;
  for_each_unit(root, [&](const Unit& unit) { ++uses[unit.name]; });
  std::map<std::string, std::string> letters;
  for_each_unit(root, [&](Unit& unit) {
    if (unit.name.empty() || uses[unit.name] == 1) {
      unit.name.clear();
    } else {
      const std::string next(1, static_cast<char>('a' + letters.size()));
      unit.name = letters.try_emplace(unit.name, next).first->second;
    }
  });
}

}  // namespace

void normalise(Scenario& scenario) {
  Unit& root = scenario.root;
  normalise_unit(root, {});
  if (any_unit(root, &Unit::crashes)) {
    normalise_resume(scenario);
  }
  // Nothing fixes how many traces a cancelled lane has begun.
  if (any_unit(root, &Unit::cancels)) {
    for_each_unit(root, [](Unit& unit) { unit.detached = false; });
  }
  normalise_names(root);
  // The reducer that fails is the trail's. And only a subgraph that has `outputs`, as it does for
  // the trail, keeps the fields of its loop to itself.
  scenario.checks.state = scenario.checks.state || any_unit(root, [](const Unit& unit) {
                            return unit.loops || unit.fault == Unit::Fault::reducer;
                          });
}

}  // namespace conform::explore
