#include "harness/explore/generator.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

#include "harness/base/random.hpp"
#include "harness/explore/model/normalise.hpp"
#include "harness/explore/model/shapes.hpp"

namespace conform::explore {
namespace {

constexpr int deepest_nesting = 4;
/// Roughly how many node executions a case may have. Most defects need few, and small cases are
/// quick both to run and to shrink.
constexpr std::array execution_budgets{4, 6, 8, 12, 20};
constexpr std::array shared_names{"a", "b", "c"};
constexpr std::array drawn_faults{Unit::Fault::raises, Unit::Fault::call,    Unit::Fault::call,
                                  Unit::Fault::call,   Unit::Fault::reducer, Unit::Fault::edge,
                                  Unit::Fault::routing};
constexpr std::array drawn_routes{Unit::Route::taken, Unit::Route::bypassed,
                                  Unit::Route::last_instance, Unit::Route::last_instance};
/// A baseline that refuses this many scenarios in a row leaves next to nothing to explore.
constexpr std::uint64_t most_draws = 1000;

/// Draws one scenario. Each statement draws at most once, or in an order that the language fixes.
class ScenarioDrawer {
 public:
  /// Each scenario leaves out some features altogether, so that a defect in one hides no other.
  ScenarioDrawer(const Repertoire& repertoire, std::uint64_t seed)
      : can_(repertoire),
        random_(seed),
        calls_(random_.chance(75) && !can_.calls.empty()),
        middleware_(random_.chance(65) && can_.middleware),
        metadata_(random_.chance(35) && can_.metadata),
        retries_(random_.chance(35) && can_.retries),
        pauses_(random_.chance(75)),
        repeats_names_(random_.chance(60)),
        failures_(can_.whole_graphs && random_.chance(35)),
        detours_(can_.whole_graphs && random_.chance(35)),
        detaches_(can_.detaches && random_.chance(20)) {}

  Scenario draw() {
    Scenario scenario{.checks = can_.checks};
    const int budget = random_.pick(execution_budgets);
    fill_graph(scenario.root, 0, budget);
    // Each observer changes the schedule of the others, and costs as much as the graph itself.
    if (scenario.checks.spans && !scenario.checks.portable) {
      scenario.checks.observations = random_.chance(50) && scenario.checks.observations;
      scenario.checks.events = random_.chance(35);
    }
    if (can_.whole_graphs) {
      scenario.checks.state = random_.chance(70);
      scenario.options = options();
    }
    if (can_.resumes && random_.chance(15)) {
      add_crash(scenario.root);
    }
    scenario.options.in_memory =
        can_.in_memory && scenario.checks.observations && random_.chance(35);
    normalise(scenario);
    return scenario;
  }

 private:
  Options options() {
    return {.payloads = random_.chance(40),
            .state_payload = random_.chance(25),
            .without_genai = random_.chance(20),
            .without_llm_spans = random_.chance(8),
            .metrics = random_.chance(30) && can_.metrics,
            .caller = random_.chance(50) && can_.metadata};
  }

  void add_crash(Unit& root) {
    std::vector<Unit*> places;
    for_each_unit(root, [&](Unit& unit) {
      if (unit.has_body() || unit.dispatches() || unit.kind == Unit::Kind::instance) {
        places.push_back(&unit);
      }
    });
    Unit& unit = *random_.pick(places);
    unit.fault =
        unit.has_body() && random_.chance(70) ? Unit::Fault::first_run : Unit::Fault::killed;
  }

  /// `normalise` takes away whatever does not fit the unit's kind or place.
  void add_control_flow(Unit& unit) {
    if (failures_ && random_.chance(35)) {
      unit.fault = random_.pick(drawn_faults);
    }
    unit.collects = can_.whole_graphs && random_.chance(failures_ ? 45 : 10);
    if (detours_ && random_.chance(45)) {
      unit.route = random_.pick(drawn_routes);
    }
    unit.loops = detours_ && random_.chance(30);
    unit.detached = detaches_ && random_.chance(50);
  }

  Step call() {
    const Step::Kind kind = random_.pick(can_.calls);
    return {.kind = kind,
            .variant = can_.variants.contains(kind) ? random_.pick(can_.variants.at(kind)) : 0,
            .delayed = pauses_ && random_.chance(20),
            .retried = retries_ && can_.call_retries && random_.chance(50)};
  }

  /// From 1 to 3, and no more than the budget can feed.
  int width(int budget, std::size_t percent_several) {
    const int wanted = random_.chance(percent_several) ? (random_.chance(20) ? 3 : 2) : 1;
    return std::clamp(budget, 1, wanted);
  }

  void fill_graph(Unit& graph, int depth, int budget) {
    const int nodes = width(budget, detours_ ? 80 : 40);
    // One node gets most of the budget, so that nestings go deep.
    const auto favoured = static_cast<int>(random_.below(static_cast<std::size_t>(nodes)));
    for (int index = 0; index < nodes; ++index) {
      graph.units.push_back(node(depth, index == favoured ? budget - nodes + 1 : budget / 4));
    }
  }

  Unit node(int depth, int budget) {
    const bool nests = !can_.composites.empty() && depth < deepest_nesting && budget > 1 &&
                       random_.chance(depth < 2 ? 90 : 60);
    Unit unit = dressed(nests ? random_.pick(can_.composites) : Unit::Kind::function);
    if (unit.kind == Unit::Kind::subgraph) {
      fill_graph(unit, depth + 1, budget - 1);
    } else if (unit.kind == Unit::Kind::fan_out) {
      unit.instances = width(budget, 75);
      unit.serial = random_.chance(15) && !can_.checks.portable;
      unit.units.push_back(dressed(Unit::Kind::instance));
      fill_graph(unit.units.back(), depth + 1, budget / unit.instances);
    } else if (unit.kind == Unit::Kind::branches) {
      const int count = width(budget, 75);
      for (int index = 0; index < count; ++index) {
        unit.units.push_back(branch(depth, budget / count));
      }
      // Branches that run the same graph are told apart by nothing but their lineage.
      if (count > 1 && random_.chance(30)) {
        const std::string name = unit.units.back().name;
        unit.units.back() = unit.units.front();
        unit.units.back().name = name;
      }
    }
    return unit;
  }

  Unit branch(int depth, int budget) {
    const bool callable = random_.chance(15) && can_.callables;
    Unit unit = dressed(callable ? Unit::Kind::callable : Unit::Kind::branch);
    unit.skipped = random_.chance(8) && can_.callables;
    if (!callable) {
      fill_graph(unit, depth + 1, budget);
    }
    return unit;
  }

  /// A unit with its name, middleware and body.
  Unit dressed(Unit::Kind kind) {
    Unit unit{.kind = kind};
    unit.name = repeats_names_ ? random_.pick(shared_names) : "";
    const bool attributable = !unit.is_lane() || can_.lane_middleware;
    for (Script* phase : {&unit.pre, &unit.post}) {
      if (middleware_ && random_.chance(25) && (!unit.is_lane() || can_.whole_lanes)) {
        *phase = script(attributable);
      }
    }
    if (unit.has_body()) {
      unit.body = script(true);
      unit.flaky = retries_ && random_.chance(40);
    }
    unit.retried = retries_ && random_.chance(30) && !(unit.is_lane() && can_.checks.portable);
    add_control_flow(unit);
    return unit;
  }

  /// Where the engine's lineage does not reach, a script only pauses.
  Script script(bool attributable) {
    Script steps;
    const auto perhaps_pause = [&](std::size_t percent) {
      if (pauses_ && random_.chance(percent)) {
        steps.push_back({.kind = random_.pick(can_.pauses)});
      }
    };
    perhaps_pause(25);
    for (std::size_t percent = 70; attributable && calls_ && random_.chance(percent);
         percent /= 4) {
      steps.push_back(call());
      perhaps_pause(50);
    }
    if (attributable && metadata_ && random_.chance(35)) {
      const auto place = static_cast<std::ptrdiff_t>(random_.below(steps.size() + 1));
      steps.insert(steps.begin() + place,
                   {.kind = Step::Kind::metadata, .from_item = random_.chance(70)});
    }
    return steps;
  }

  const Repertoire& can_;
  Random random_;
  const bool calls_;
  const bool middleware_;
  const bool metadata_;
  const bool retries_;
  const bool pauses_;
  const bool repeats_names_;
  const bool failures_;
  const bool detours_;
  const bool detaches_;
};

/// Marks each unit and step whose own shape the entry matches.
void mark_unplaced(Unit& root, const std::vector<std::string>& shapes, const BaselineEntry& entry,
                   bool Unplaced::* tree) {
  auto shape = shapes.begin();
  for_each_placing(root, [&](Unplaced& unplaced) {
    if (entry.shape && entry.shape->matches(*shape++)) {
      unplaced.*tree = true;
    }
  });
}

}  // namespace

std::optional<Scenario> as_allowed(Scenario scenario, const Baseline& baseline) {
  Checks& checks = scenario.checks;
  const std::vector<std::string> shapes = shapes_of(scenario);
  for (const BaselineEntry* entry : baseline.entries_for_shapes(shapes)) {
    for (const std::string& part : entry->unchecked) {
      if (part == "case" || checks.portable) {
        return std::nullopt;
      }
      if (part.ends_with("_place")) {
        mark_unplaced(scenario.root, shapes, *entry,
                      part == "span_place" ? &Unplaced::span : &Unplaced::observation);
      } else {
        (part == "spans"    ? checks.spans
         : part == "events" ? checks.events
                            : checks.observations) = false;
      }
    }
  }
  return scenario;
}

Scenario generate(const Repertoire& repertoire, const Baseline& baseline, std::uint64_t seed,
                  std::uint64_t index) {
  Random redraws(std::rotl(seed, 32) ^ index);
  for (std::uint64_t draw = 0; draw < most_draws; ++draw) {
    const std::uint64_t own_seed = std::rotl(seed, 32) ^ index ^ (draw << 54U);
    const Scenario drawn = ScenarioDrawer(repertoire, own_seed).draw();
    std::optional<Scenario> allowed = as_allowed(drawn, baseline);
    if (!allowed) {
      continue;
    }
    Checks& checks = allowed->checks;
    if (checks == drawn.checks || checks.spans || checks.observations) {
      return *std::move(allowed);
    }
    // A few that have lost both trees are kept, to be judged by their events and state.
    if (redraws.chance(25)) {
      checks.events = true;
      checks.state = true;
      return as_allowed(*allowed, baseline).value_or(*allowed);
    }
  }
  throw std::runtime_error("the `shape` entries of the baseline leave no case to generate");
}

}  // namespace conform::explore
