#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "harness/explore/model/normalise.hpp"
#include "harness/explore/shrinker.hpp"

namespace conform::explore {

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

  void add_checks(const Checks& checks) { add({scenario_.root, checks, scenario_.options}); }
  void add_options(const Options& options) { add({scenario_.root, scenario_.checks, options}); }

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
      step->variant = 0;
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
    if (scenario != scenario_) {
      scenarios.push_back(std::move(scenario));
    }
  }

  const Scenario& scenario_;
  /// Parents first.
  std::vector<const Unit*> units_;
  /// The indexes of units that are edited at once.
  std::vector<std::vector<std::size_t>> targets_;
};

/// The checks with no other surface than this.
inline Checks only(Surface surface, Checks checks) {
  checks.spans = surface == Surface::spans;
  checks.observations = surface == Surface::observations;
  checks.events = surface == Surface::events;
  return checks;
}

inline bool without_middleware(Unit& unit) {
  return std::exchange(unit.pre, {}).size() + std::exchange(unit.post, {}).size() > 0;
}

/// The scenarios with something less, those with much less first.
std::vector<Scenario> removals(const Failure& failure, const Repertoire& repertoire);

/// The scenarios with something plainer in the place of something else.
std::vector<Scenario> replacements(const Failure& failure, const Repertoire& repertoire);

}  // namespace conform::explore
