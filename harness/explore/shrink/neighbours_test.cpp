#include "harness/explore/shrink/neighbours.hpp"

#include <catch2/catch_test_macros.hpp>

#include "harness/explore/generator.hpp"
#include "harness/explore/model/shapes.hpp"

namespace conform::explore {
namespace {

TEST_CASE("failures that need only a subgraph all shrink to one subgraph with one node") {
  const Repertoire repertoire({.features = {"graph", "otel", "tools", "middleware"}}, false);
  const Symptom symptom{.surface = Surface::spans, .kind = Symptom::Kind::missing};
  const auto find_symptoms = [&](const Scenario& scenario) {
    const bool shows = scenario.checks.spans && any_unit(scenario.root, [](const Unit& unit) {
                         return unit.kind == Unit::Kind::subgraph;
                       });
    return std::vector(shows ? 1 : 0, symptom);
  };
  std::size_t shrunk = 0;
  for (std::uint64_t index = 0; index < 20; ++index) {
    const Scenario scenario = generate(repertoire, {}, 1, index);
    if (!find_symptoms(scenario).empty()) {
      const Shrinking shrinking = shrink({scenario, symptom}, repertoire, find_symptoms);
      CHECK(shapes_of(shrinking.trail.back().scenario) ==
            std::vector<std::string>{"/invocation", "/invocation/subgraph first last",
                                     "/invocation/subgraph first last/function first last"});
      ++shrunk;
    }
  }
  CHECK(shrunk > 3);
}

}  // namespace
}  // namespace conform::explore
