#include "harness/explore/generator.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

#include "harness/base/random.hpp"

namespace conform::explore {
namespace {

constexpr int deepest_nesting = 4;
/// Roughly how many node executions a case may have. Most defects need few, and small cases are
/// quick both to run and to shrink.
constexpr std::array execution_budgets{4, 6, 8, 12, 20};
constexpr std::array shared_names{"a", "b", "c"};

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
        repeats_names_(random_.chance(60)) {}

  Scenario draw() {
    Scenario scenario{.checks = can_.checks};
    const int budget = random_.pick(execution_budgets);
    fill_graph(scenario.root, 0, budget);
    normalise(scenario);
    // Each observer changes the schedule of the others, and costs as much as the graph itself.
    if (scenario.checks.spans) {
      scenario.checks.observations = random_.chance(50) && scenario.checks.observations;
      scenario.checks.events = random_.chance(35);
    }
    return scenario;
  }

 private:
  /// From 1 to 3, and no more than the budget can feed.
  int width(int budget, std::size_t percent_several) {
    const int wanted = random_.chance(percent_several) ? (random_.chance(20) ? 3 : 2) : 1;
    return std::clamp(budget, 1, wanted);
  }

  void fill_graph(Unit& graph, int depth, int budget) {
    const int nodes = width(budget, 40);
    // One node gets most of the budget, so that nestings go deep.
    const auto favoured = static_cast<int>(random_.below(static_cast<std::size_t>(nodes)));
    for (int index = 0; index < nodes; ++index) {
      graph.units.push_back(node(depth, index == favoured ? budget - nodes + 1 : budget / 4));
    }
  }

  Unit node(int depth, int budget) {
    const bool nests = depth < deepest_nesting && budget > 1 && random_.chance(depth < 2 ? 90 : 60);
    Unit unit = dressed(nests ? random_.pick(can_.composites) : Unit::Kind::function);
    if (unit.kind == Unit::Kind::subgraph) {
      fill_graph(unit, depth + 1, budget - 1);
    } else if (unit.kind == Unit::Kind::fan_out) {
      unit.instances = width(budget, 75);
      unit.serial = random_.chance(15);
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
      if (middleware_ && random_.chance(25)) {
        *phase = script(attributable);
      }
    }
    if (unit.has_body()) {
      unit.body = script(true);
      unit.flaky = retries_ && random_.chance(40);
    }
    unit.retried = retries_ && random_.chance(30);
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
      steps.push_back({.kind = random_.pick(can_.calls),
                       .delayed = pauses_ && random_.chance(20),
                       .retried = retries_ && can_.call_retries && random_.chance(50)});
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
};

}  // namespace

Repertoire::Repertoire(const protocol::Description& adapter)
    : composites{Unit::Kind::subgraph}, pauses{Step::Kind::yield, Step::Kind::sleep} {
  const auto noted = [&](const std::string& name, bool declared) {
    if (!declared) {
      lacking.push_back(name);
    }
    return declared;
  };
  const auto has = [&](const std::string& feature) {
    return noted(feature, std::ranges::find(adapter.features, feature) != adapter.features.end());
  };
  const auto offer = [&](auto& kinds, auto kind, const std::string& feature) {
    if (has(feature)) {
      kinds.push_back(kind);
    }
  };
  if (!has("graph")) {
    throw std::runtime_error("the adapter does not declare `graph`, which every shape needs");
  }
  checks = {.spans = has("otel"), .observations = has("langfuse"), .events = true};
  offer(composites, Unit::Kind::fan_out, "fan_out");
  offer(composites, Unit::Kind::branches, "parallel_branches");
  offer(calls, Step::Kind::tool, "tools");
  offer(calls, Step::Kind::llm, "llm.openai");
  offer(calls, Step::Kind::embedding, "embedding.openai");
  offer(calls, Step::Kind::rerank, "rerank.stand_in");
  offer(pauses, Step::Kind::barrier, "graph.drain_events");
  callables = has("parallel_branches.callable");
  middleware = has("middleware");
  retries = has("middleware.retry");
  call_retries = has("llm.retry");
  metadata = has("metadata");
  const auto lineage = adapter.capabilities.find(boundary_lineage);
  lane_middleware =
      noted(boundary_lineage, lineage != adapter.capabilities.end() && lineage->second);
}

Scenario generate(const Repertoire& repertoire, std::uint64_t seed, std::uint64_t index) {
  return ScenarioDrawer(repertoire, std::rotl(seed, 32) ^ index).draw();
}

}  // namespace conform::explore
