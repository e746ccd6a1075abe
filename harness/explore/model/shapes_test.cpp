#include "harness/explore/model/shapes.hpp"

#include <catch2/catch_test_macros.hpp>

#include "harness/explore/model/normalise.hpp"

namespace conform::explore {
namespace {

Scenario scenario_of_nodes(std::vector<Unit> nodes) {
  Scenario scenario{.checks = {.spans = true}};
  scenario.root.units = std::move(nodes);
  return scenario;
}

Unit subgraph_around(const Unit& node) {
  return {.kind = Unit::Kind::subgraph, .units = {node}};
}

Unit fan_out_around(const Unit& node) {
  return {.kind = Unit::Kind::fan_out,
          .instances = 2,
          .units = {{.kind = Unit::Kind::instance, .units = {node}}}};
}

TEST_CASE("a shape keeps the words that users' baselines match") {
  const auto shapes = shapes_of(scenario_of_nodes({fan_out_around({.retried = true})}));
  CHECK(shapes.back() ==
        "/invocation/fan_out first last several_lanes/instance/function first last retried");
}

TEST_CASE("a scenario holds a part at any depth, but not one that is nested the other way") {
  const Scenario whole = scenario_of_nodes({{}, subgraph_around(fan_out_around({}))});
  CHECK(holds_part(whole, scenario_of_nodes({fan_out_around({})})));
  CHECK_FALSE(holds_part(whole, scenario_of_nodes({fan_out_around(subgraph_around({}))})));
}

TEST_CASE("a flaky body is given a retry that cancels no sibling, and only once") {
  Scenario scenario = scenario_of_nodes({fan_out_around({.flaky = true})});
  normalise(scenario);
  const Unit& fan_out = scenario.root.units.at(0);
  CHECK_FALSE(fan_out.retried);
  CHECK(any_unit(fan_out.units.at(0), &Unit::retried));
  Scenario again = scenario;
  normalise(again);
  CHECK(again == scenario);
}

}  // namespace
}  // namespace conform::explore
