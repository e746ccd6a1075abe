#include "harness/explore/scenario.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <set>
#include <string_view>

namespace conform::explore {
namespace {

/// What the units above one mean for it.
struct Surroundings {
  /// A failure here reaches a retry, and cancels nothing on its way.
  bool recoverable = false;
  /// It may run more than once.
  bool repeated = false;
  /// Its state is that of a fan-out instance.
  bool has_item = false;
};

void normalise_steps(Unit& unit, const Surroundings& around) {
  for (Script* script : {&unit.pre, &unit.body, &unit.post}) {
    std::set<Step::Kind> seen;
    std::erase_if(*script, [&](const Step& step) { return !seen.insert(step.kind).second; });
    for (Step& step : *script) {
      step.delayed = step.delayed && step.is_call();
      // The mock's one refusal would go to whichever execution came first.
      step.retried = step.retried && step.kind == Step::Kind::llm && !around.repeated;
      step.from_item = step.from_item && step.kind == Step::Kind::metadata && around.has_item;
    }
  }
}

void normalise_unit(Unit& unit, Surroundings around) {
  if (unit.kind == Unit::Kind::branches && unit.lanes() == 0) {
    unit.units.front().skipped = false;
  }
  unit.serial = unit.serial && unit.instances > 1;
  unit.flaky = unit.flaky && unit.has_body();
  // The spec does not say whether a subgraph node has a span for each attempt.
  unit.retried =
      (unit.retried && unit.kind != Unit::Kind::subgraph) || (unit.flaky && !around.recoverable);
  around.recoverable = (around.recoverable || unit.retried) && unit.lanes() <= 1;
  around.repeated = around.repeated || unit.retried;
  around.has_item = unit.is_lane() ? unit.kind == Unit::Kind::instance : around.has_item;
  normalise_steps(unit, around);

  around.repeated = around.repeated || unit.instances > 1;
  around.has_item = unit.kind == Unit::Kind::instance;
  std::set<std::string> taken;
  for (Unit& inner : unit.units) {
    if (inner.kind == Unit::Kind::instance || !taken.insert(inner.name).second) {
      inner.name.clear();
    }
    normalise_unit(inner, around);
  }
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

/// In the order of `Unit::Kind`.
constexpr std::array<std::string_view, 8> unit_words{"run",  "work",     "inner",  "each",
                                                     "fork", "instance", "branch", "callable"};

/// The traits that are met on the way down to one unit or step.
using Descent = std::vector<std::string_view>;

void add_traits(Descent& descent, std::initializer_list<std::pair<bool, std::string_view>> traits) {
  for (const auto& [holds, word] : traits) {
    if (holds) {
      descent.push_back(word);
    }
  }
}

void add_descents(const Unit& unit, Descent above, std::vector<Descent>& descents) {
  above.push_back(unit_words.at(static_cast<std::size_t>(unit.kind)));
  add_traits(above, {{!unit.name.empty(), "shared name"},
                     {unit.lanes() > 1, "several lanes"},
                     {unit.units.size() > 1 && !unit.dispatches(), "several nodes"},
                     {unit.retried, "retried"},
                     {unit.flaky, "flaky"},
                     {unit.skipped, "skipped"},
                     {unit.serial, "serial"}});
  descents.push_back(above);
  for (const auto& [site, script] :
       {std::pair{"pre", &unit.pre}, {"body", &unit.body}, {"post", &unit.post}}) {
    for (const Step& step : *script) {
      add_traits(descents.emplace_back(above), {{true, site},
                                                {step.is_call(), "call"},
                                                {step.is_pause() || step.delayed, "pause"},
                                                {step.kind == Step::Kind::metadata, "metadata"},
                                                {step.retried, "retried call"},
                                                {step.from_item, "item"}});
    }
  }
  for (const Unit& inner : unit.units) {
    add_descents(inner, above, descents);
  }
}

std::vector<Descent> descents_of(const Scenario& scenario) {
  std::vector<Descent> descents;
  add_descents(scenario.root, {}, descents);
  return descents;
}

bool is_subsequence(const Descent& part, const Descent& whole) {
  auto wanted = part.begin();
  for (const std::string_view trait : whole) {
    wanted += wanted != part.end() && *wanted == trait ? 1 : 0;
  }
  return wanted == part.end();
}

}  // namespace

int Unit::lanes() const {
  if (kind == Kind::branches) {
    return static_cast<int>(std::ranges::count(units, false, &Unit::skipped));
  }
  return kind == Kind::fan_out ? instances : 0;
}

void normalise(Scenario& scenario) {
  normalise_unit(scenario.root, {});
  normalise_names(scenario.root);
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

std::size_t size_of(const Scenario& scenario) {
  return descents_of(scenario).size();
}

bool holds_part(const Scenario& whole, const Scenario& part) {
  const std::vector<Descent> offered = descents_of(whole);
  return std::ranges::all_of(descents_of(part), [&](const Descent& wanted) {
    return std::ranges::any_of(offered,
                               [&](const Descent& one) { return is_subsequence(wanted, one); });
  });
}

}  // namespace conform::explore
