#include "harness/explore/scenario.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <string_view>

namespace conform::explore {
namespace {

/// In the order of `Unit::Kind`.
constexpr std::array<std::string_view, 8> unit_words{"run",  "work",     "inner",  "each",
                                                     "fork", "instance", "branch", "callable"};

}  // namespace

int Unit::lanes() const {
  if (kind == Kind::branches) {
    return static_cast<int>(std::ranges::count(units, false, &Unit::skipped));
  }
  return kind == Kind::fan_out ? instances : 0;
}

bool Unit::cancels() const {
  return can_cancel() && any_unit(*this, &Unit::fails);
}

int attempts_of(const Unit& unit) {
  int flaky = 0;
  for_each_unit(unit, [&](const Unit& inner) { flaky += inner.flaky ? 1 : 0; });
  return 1 + std::max(1, flaky);
}

Scenario labelled(Scenario scenario) {
  std::map<Unit::Kind, int> units;
  for_each_unit(scenario.root, [&](Unit& unit) {
    if (unit.name.empty()) {
      const int number = ++units[unit.kind];
      unit.name = unit_words.at(static_cast<std::size_t>(unit.kind));
      unit.name += number > 1 ? std::format("_{}", number) : "";
    }
  });
  std::map<Step::Kind, int> steps;
  for_each_script(scenario.root, [&](Script& script) {
    for (Step& step : script) {
      step.number = ++steps[step.kind];
    }
  });
  return scenario;
}

std::size_t node_count(const Scenario& scenario) {
  std::size_t nodes = 0;
  for_each_unit(scenario.root,
                [&](const Unit& unit) { nodes += unit.dispatches() ? 0 : unit.units.size(); });
  return nodes;
}

}  // namespace conform::explore
