#include "harness/explore/generator.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <format>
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
    if (scenario.checks.spans && !scenario.checks.portable) {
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

/// Asks what an adapter declares, and notes what it does not.
class Declarations {
 public:
  Declarations(const protocol::Description& adapter, std::vector<std::string>& lacking)
      : adapter_(adapter), lacking_(lacking) {}

  bool noted(const std::string& name, bool declared) {
    if (!declared) {
      lacking_.push_back(name);
    }
    return declared;
  }

  bool has(const std::string& feature) {
    return noted(feature, std::ranges::count(adapter_.features, feature) > 0);
  }

  bool can(const std::string& capability) {
    const auto found = adapter_.capabilities.find(capability);
    return noted(capability, found != adapter_.capabilities.end() && found->second);
  }

  void offer(auto& kinds, auto kind, const std::string& feature) {
    if (has(feature)) {
      kinds.push_back(kind);
    }
  }

 private:
  const protocol::Description& adapter_;
  std::vector<std::string>& lacking_;
};

void fill_for_the_spec(Repertoire& can, Declarations& adapter) {
  if (!adapter.has("graph")) {
    throw std::runtime_error(
        "the adapter does not declare `graph`, which every shape needs; for an engine that does "
        "not follow the OpenArmature spec, add --portable");
  }
  can.checks = {
      .spans = adapter.has("otel"), .observations = adapter.has("langfuse"), .events = true};
  can.composites = {Unit::Kind::subgraph};
  adapter.offer(can.composites, Unit::Kind::fan_out, "fan_out");
  adapter.offer(can.composites, Unit::Kind::branches, "parallel_branches");
  adapter.offer(can.calls, Step::Kind::tool, "tools");
  adapter.offer(can.calls, Step::Kind::llm, "llm.openai");
  adapter.offer(can.calls, Step::Kind::embedding, "embedding.openai");
  adapter.offer(can.calls, Step::Kind::rerank, "rerank.stand_in");
  adapter.offer(can.pauses, Step::Kind::barrier, "graph.drain_events");
  can.callables = adapter.has("parallel_branches.callable");
  can.middleware = adapter.has("middleware");
  can.retries = adapter.has("middleware.retry");
  can.call_retries = adapter.has("llm.retry");
  can.metadata = adapter.has("metadata");
  can.lane_middleware = adapter.can(boundary_lineage);
}

void fill_for_any_engine(Repertoire& can, Declarations& adapter) {
  for (const char* feature : {"graph.core", "tracing", "llm.text"}) {
    if (!adapter.has(feature)) {
      throw std::runtime_error(std::format(
          "the adapter does not declare `{}`, which every portable graph needs", feature));
    }
  }
  can.checks = {.spans = true, .portable = true};
  can.calls = {Step::Kind::llm};
  adapter.offer(can.composites, Unit::Kind::subgraph, "graph.subgraphs");
  adapter.offer(can.composites, Unit::Kind::fan_out, "fan_out.core");
  adapter.offer(can.composites, Unit::Kind::branches, "parallel_branches.core");
  adapter.offer(can.calls, Step::Kind::user_span, "tracing.user_span");
  can.retries = adapter.has("middleware.retry.core");
  can.middleware = adapter.has("middleware");
  can.whole_lanes = can.middleware && adapter.has("fan_out") && adapter.has("parallel_branches");
  can.lane_middleware = can.whole_lanes && adapter.can(boundary_lineage);
}

}  // namespace

Repertoire::Repertoire(const protocol::Description& adapter, bool portable)
    : pauses{Step::Kind::yield, Step::Kind::sleep} {
  Declarations declared(adapter, lacking);
  if (portable) {
    fill_for_any_engine(*this, declared);
    declared.noted("spans for nodes", adapter.span_names.node.has_value());
  } else {
    fill_for_the_spec(*this, declared);
  }
}

Scenario generate(const Repertoire& repertoire, std::uint64_t seed, std::uint64_t index) {
  return ScenarioDrawer(repertoire, std::rotl(seed, 32) ^ index).draw();
}

}  // namespace conform::explore
