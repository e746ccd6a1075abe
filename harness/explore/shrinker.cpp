#include "harness/explore/shrinker.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <string>
#include <utility>

namespace conform::explore {
namespace {

/// Each time-out that is reproduced costs the whole wait, so such a failure is shrunk only so far.
constexpr std::size_t most_timeouts_reproduced = 8;

/// Changes a unit and says so, or says that it does not apply.
using Edit = std::function<bool(Unit&)>;

template <class Value>
bool changed_to(Value& field, const Value& value) {
  return std::exchange(field, value) != value;
}

/// Gathers the scenarios that are one edit away from a given one.
class Neighbours {
 public:
  explicit Neighbours(const Scenario& scenario) : scenario_(scenario) {
    std::map<std::string, std::vector<std::size_t>> by_namespace;
    list_units(scenario.root, "", by_namespace);
    for (auto& [name, twins] : by_namespace) {
      if (twins.size() > 1) {
        targets_.push_back(std::move(twins));
      }
    }
    for (std::size_t index = 0; index < units_.size(); ++index) {
      targets_.push_back({index});
    }
  }

  std::vector<Scenario> scenarios;

  void add_checks(const Checks& checks) { scenarios.push_back({scenario_.root, checks}); }

  /// One scenario for each unit that the edit applies to. Units of one namespace, in sibling
  /// branches, are also edited together, since a defect may need them to stay alike.
  void at_each_unit(const Edit& edit) {
    for (const std::vector<std::size_t>& target : targets_) {
      if (Unit trial = *units_[target.front()]; !edit(trial)) {
        continue;
      }
      Scenario scenario = scenario_;
      std::vector<Unit*> places;
      for_each_unit(scenario.root, [&](Unit& unit) { places.push_back(&unit); });
      if (std::ranges::all_of(target, [&](std::size_t index) { return edit(*places[index]); })) {
        add(std::move(scenario));
      }
    }
  }

  /// One scenario, with the edit made wherever it applies.
  void at_all_units(const Edit& edit) {
    Scenario scenario = scenario_;
    bool applied = false;
    for_each_unit(scenario.root, [&](Unit& unit) { applied = edit(unit) || applied; });
    if (applied) {
      add(std::move(scenario));
    }
  }

  /// One scenario for each child that the edit, which gets the parent's list, applies to.
  void at_each_child(const std::function<bool(std::vector<Unit>&, std::size_t)>& edit) {
    std::size_t widest = 0;
    for (const Unit* unit : units_) {
      widest = std::max(widest, unit->units.size());
    }
    for (std::size_t child = 0; child < widest; ++child) {
      at_each_unit(
          [&](Unit& unit) { return child < unit.units.size() && edit(unit.units, child); });
    }
  }

  /// One scenario for each step of the kind that the edit applies to.
  void at_each_step(Step::Kind kind, const std::function<bool(Script&, Script::iterator)>& edit) {
    for (Script Unit::* site : {&Unit::pre, &Unit::body, &Unit::post}) {
      at_each_unit([&](Unit& unit) {
        const auto step = std::ranges::find(unit.*site, kind, &Step::kind);
        return step != (unit.*site).end() && edit(unit.*site, step);
      });
    }
  }

  void replace_each_step(Step::Kind kind, Step::Kind other) {
    at_each_step(kind, [&](Script& /*script*/, Script::iterator step) {
      return changed_to(step->kind, other);
    });
  }

 private:
  void list_units(const Unit& unit, std::string path,
                  std::map<std::string, std::vector<std::size_t>>& by_namespace) {
    path += "/";
    if (!unit.is_lane()) {
      path += unit.name.empty() ? std::to_string(units_.size()) : unit.name;
    }
    by_namespace[path].push_back(units_.size());
    units_.push_back(&unit);
    for (const Unit& inner : unit.units) {
      list_units(inner, path, by_namespace);
    }
  }

  void add(Scenario scenario) {
    normalise(scenario);
    scenarios.push_back(std::move(scenario));
  }

  const Scenario& scenario_;
  /// Parents first.
  std::vector<const Unit*> units_;
  /// The indexes of units that are edited at once.
  std::vector<std::vector<std::size_t>> targets_;
};

constexpr std::array every_step_kind{
    Step::Kind::tool,   Step::Kind::llm,       Step::Kind::embedding,
    Step::Kind::rerank, Step::Kind::user_span, Step::Kind::metadata,
    Step::Kind::yield,  Step::Kind::sleep,     Step::Kind::barrier};

Checks only(Surface surface, Checks checks) {
  checks.spans = surface == Surface::spans;
  checks.observations = surface == Surface::observations;
  checks.events = surface == Surface::events;
  return checks;
}

Edit without_steps(bool (*unwanted)(const Step&)) {
  return [unwanted](Unit& unit) {
    return std::erase_if(unit.pre, unwanted) + std::erase_if(unit.body, unwanted) +
               std::erase_if(unit.post, unwanted) >
           0;
  };
}

bool without_middleware(Unit& unit) {
  return std::exchange(unit.pre, {}).size() + std::exchange(unit.post, {}).size() > 0;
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
  for (bool Checks::* detail : {&Checks::statuses, &Checks::attributes}) {
    if (Checks fewer = checks; changed_to(fewer.*detail, false)) {
      neighbours.add_checks(fewer);
    }
  }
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

/// The scenarios with something less, those with much less first.
std::vector<Scenario> removals(const Failure& failure, const Repertoire& repertoire) {
  Neighbours neighbours(failure.scenario);
  add_removals_of_checks(neighbours, failure);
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
  for (bool Unit::* trait : {&Unit::flaky, &Unit::skipped, &Unit::serial}) {
    neighbours.at_each_unit([&](Unit& unit) { return changed_to(unit.*trait, false); });
  }
  neighbours.at_each_unit(without_shared_name);
  add_pauses_in_place_of_work(neighbours, repertoire);
  return std::move(neighbours.scenarios);
}

bool callable_as_branch(Unit& unit) {
  if (unit.kind != Unit::Kind::callable) {
    return false;
  }
  unit.kind = Unit::Kind::branch;
  unit.units.push_back(
      {.body = std::exchange(unit.body, {}), .flaky = std::exchange(unit.flaky, false)});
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

/// The scenarios with something plainer in the place of something else.
std::vector<Scenario> replacements(const Failure& failure, const Repertoire& repertoire) {
  Neighbours neighbours(failure.scenario);
  if (failure.symptom.surface == Surface::observations && repertoire.checks.spans) {
    neighbours.add_checks(only(Surface::spans, failure.scenario.checks));
  }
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

class Shrinker {
 public:
  Shrinker(const Failure& failure, const Repertoire& repertoire, const SymptomFinder& find_symptoms)
      : repertoire_(repertoire), find_symptoms_(find_symptoms), shrinking_{.trail = {failure}} {}

  Shrinking run() && {
    while (true) {
      while (remove_in_one_pass()) {
      }
      shrinking_.irreducible.push_back(current());
      const std::vector<Scenario> scenarios = replacements(current(), repertoire_);
      if (std::ranges::none_of(
              scenarios, [this](const Scenario& scenario) { return adopt_plainer(scenario); })) {
        return std::move(shrinking_);
      }
    }
  }

 private:
  [[nodiscard]] const Failure& current() const { return shrinking_.trail.back(); }

  /// After a success it goes on from the same place, since what came before has just failed.
  bool remove_in_one_pass() {
    const std::size_t before = shrinking_.trail.size();
    std::vector<Scenario> scenarios = removals(current(), repertoire_);
    for (std::size_t next = 0; next < scenarios.size();) {
      if (adopt_smaller(scenarios[next])) {
        scenarios = removals(current(), repertoire_);
      } else {
        ++next;
      }
    }
    return shrinking_.trail.size() > before;
  }

  /// Moves to a smaller scenario if it shows the symptom, or else one of its family.
  bool adopt_smaller(const Scenario& scenario) {
    if (has_waited_enough()) {
      return false;
    }
    const std::vector<Symptom> shown = find_symptoms_(scenario);
    auto found = std::ranges::find(shown, current().symptom);
    if (found == shown.end()) {
      found = std::ranges::find(shown, current().symptom.family(), &Symptom::family);
    }
    if (found != shown.end()) {
      shrinking_.trail.push_back({scenario, *found});
    }
    return found != shown.end();
  }

  /// A replacement can bring in a defect of its own, so it must leave every symptom as it was.
  bool adopt_plainer(const Scenario& scenario) {
    if (has_waited_enough()) {
      return false;
    }
    const auto carried_over = [&](Symptom symptom) {
      if (symptom.surface == Surface::observations && !scenario.checks.observations) {
        symptom.surface = Surface::spans;
      }
      return symptom;
    };
    const std::vector<Symptom> shown = find_symptoms_(scenario);
    const Symptom wanted = carried_over(current().symptom);
    if (std::ranges::count(shown, wanted) == 0 ||
        !std::ranges::equal(find_symptoms_(current().scenario), shown, {}, carried_over)) {
      return false;
    }
    shrinking_.trail.push_back({scenario, wanted});
    return true;
  }

  [[nodiscard]] bool has_waited_enough() const {
    return current().symptom.is_timeout() && shrinking_.trail.size() > most_timeouts_reproduced;
  }

  const Repertoire& repertoire_;
  const SymptomFinder& find_symptoms_;
  Shrinking shrinking_;
};

}  // namespace

Shrinking shrink(const Failure& failure, const Repertoire& repertoire,
                 const SymptomFinder& find_symptoms) {
  return Shrinker(failure, repertoire, find_symptoms).run();
}

}  // namespace conform::explore
