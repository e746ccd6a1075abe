#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "harness/explore/shrink/neighbours.hpp"

namespace conform::explore {
namespace {

constexpr std::array every_step_kind{
    Step::Kind::tool,   Step::Kind::llm,       Step::Kind::embedding,
    Step::Kind::rerank, Step::Kind::user_span, Step::Kind::metadata,
    Step::Kind::yield,  Step::Kind::sleep,     Step::Kind::barrier};

Edit without_steps(bool (*unwanted)(const Step&)) {
  return [unwanted](Unit& unit) {
    return std::erase_if(unit.pre, unwanted) + std::erase_if(unit.body, unwanted) +
               std::erase_if(unit.post, unwanted) >
           0;
  };
}

bool without_retry(Unit& unit) {
  const bool was_flaky = changed_to(unit.flaky, false);
  return changed_to(unit.retried, false) || was_flaky;
}

bool without_shared_name(Unit& unit) {
  return changed_to(unit.name, {});
}

bool without_child(std::vector<Unit>& units, std::size_t index) {
  units.erase(units.begin() + static_cast<std::ptrdiff_t>(index));
  return !units.empty();
}

/// Puts the nodes of a subgraph, of an instance or of a first branch in the place of their holder.
bool without_boundary(std::vector<Unit>& units, std::size_t index) {
  const Unit& holder = units[index];
  const std::vector<Unit> inner = holder.dispatches() ? holder.units.front().units : holder.units;
  if (holder.is_lane() || inner.empty()) {
    return false;
  }
  const auto place = units.erase(units.begin() + static_cast<std::ptrdiff_t>(index));
  units.insert(place, inner.begin(), inner.end());
  return true;
}

/// Makes a function of a node that holds others, keeping its name and middleware.
bool without_contents(Unit& unit) {
  if (unit.kind == Unit::Kind::invocation || unit.is_lane() || unit.units.empty()) {
    return false;
  }
  unit.kind = Unit::Kind::function;
  unit.instances = 1;
  unit.units.clear();
  return true;
}

void add_removals_of_checks(Neighbours& neighbours, const Failure& failure) {
  const Checks& checks = failure.scenario.checks;
  if (std::ranges::count(std::array{checks.spans, checks.observations, checks.events}, true) > 1) {
    for (const auto& [surface, checked] : {std::pair{Surface::spans, checks.spans},
                                           {Surface::observations, checks.observations},
                                           {Surface::events, checks.events}}) {
      if (checked &&
          (failure.symptom.surface == surface || failure.symptom.surface == Surface::none)) {
        neighbours.add_checks(only(surface, checks));
      }
    }
  }
  for (bool Checks::* detail :
       {&Checks::statuses, &Checks::details, &Checks::attributes, &Checks::state}) {
    if (Checks fewer = checks; changed_to(fewer.*detail, false)) {
      fewer.field = fewer.details ? fewer.field : "";
      neighbours.add_checks(fewer);
    }
  }
  if (checks.details && checks.field.empty() && failure.symptom.kind == Symptom::Kind::value) {
    Checks fewer = checks;
    fewer.field = failure.symptom.field();
    neighbours.add_checks(fewer);
  }
  if (failure.symptom.surface == Surface::none && !checks.portable) {
    neighbours.add_checks(only(Surface::none, checks));
  }
  // A part may no longer have the shape for which a baseline left its place unchecked.
  neighbours.at_each_unit([](Unit& unit) {
    bool changed = false;
    for_each_placing(unit, [&](Unplaced& one) { changed = changed_to(one, {}) || changed; });
    return changed;
  });
  neighbours.add_options({});
  for (bool Options::* option :
       {&Options::payloads, &Options::state_payload, &Options::without_genai,
        &Options::without_llm_spans, &Options::metrics, &Options::caller, &Options::in_memory}) {
    Options fewer = failure.scenario.options;
    fewer.*option = false;
    neighbours.add_options(fewer);
  }
}

bool without_control_flow(Unit& unit) {
  const Unit before = unit;
  unit.fault = Unit::Fault::none;
  unit.route = Unit::Route::plain;
  unit.loops = unit.collects = unit.detached = false;
  return unit != before;
}

/// A call, or all that a node holds, may matter only for the time that it takes.
void add_pauses_in_place_of_work(Neighbours& neighbours, const Repertoire& repertoire) {
  for (const Step::Kind pause : std::views::reverse(repertoire.pauses)) {
    neighbours.at_each_unit([&](Unit& unit) {
      unit.body = {{.kind = pause}};
      return without_contents(unit);
    });
    for (const Step::Kind call : repertoire.calls) {
      neighbours.replace_each_step(call, pause);
    }
  }
}

}  // namespace

std::vector<Scenario> removals(const Failure& failure, const Repertoire& repertoire) {
  Neighbours neighbours(failure.scenario);
  add_removals_of_checks(neighbours, failure);
  neighbours.at_all_units(without_control_flow);
  neighbours.at_all_units(without_middleware);
  neighbours.at_all_units(without_retry);
  neighbours.at_all_units(without_shared_name);
  neighbours.at_all_units(without_steps([](const Step& step) { return step.is_call(); }));
  neighbours.at_all_units(without_steps([](const Step& step) { return step.is_pause(); }));
  neighbours.at_each_child(without_child);
  neighbours.at_each_child(without_boundary);
  neighbours.at_each_unit(without_contents);
  neighbours.at_each_unit([](Unit& unit) { return --unit.instances > 0; });
  for (const Step::Kind kind : every_step_kind) {
    neighbours.at_each_step(kind, [](Script& script, Script::iterator step) {
      script.erase(step);
      return true;
    });
    neighbours.at_each_step(kind, [](Script& /*script*/, Script::iterator step) {
      return std::exchange(step->variant, 0) != 0;
    });
    for (bool Step::* trait : {&Step::delayed, &Step::retried, &Step::from_item}) {
      neighbours.at_each_step(kind, [&](Script& /*script*/, Script::iterator step) {
        return changed_to((*step).*trait, false);
      });
    }
  }
  // Without this test, `normalise` would give a flaky unit its retry back.
  neighbours.at_each_unit(
      [](Unit& unit) { return !unit.flaky && changed_to(unit.retried, false); });
  neighbours.at_each_unit(without_retry);
  for (bool Unit::* trait : {&Unit::flaky, &Unit::skipped, &Unit::serial, &Unit::loops,
                             &Unit::collects, &Unit::detached}) {
    neighbours.at_each_unit([&](Unit& unit) { return changed_to(unit.*trait, false); });
  }
  neighbours.at_each_unit([](Unit& unit) { return changed_to(unit.fault, Unit::Fault::none); });
  neighbours.at_each_unit([](Unit& unit) { return changed_to(unit.route, Unit::Route::plain); });
  neighbours.at_each_unit(without_shared_name);
  add_pauses_in_place_of_work(neighbours, repertoire);
  return std::move(neighbours.scenarios);
}

}  // namespace conform::explore
