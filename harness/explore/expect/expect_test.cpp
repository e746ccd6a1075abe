#include <catch2/catch_test_macros.hpp>

#include "harness/explore/expect/metrics.hpp"
#include "harness/explore/expect/trees.hpp"

namespace conform::explore {
namespace {

/// One node that makes one call.
Scenario scenario_of_call(const Step& call) {
  Scenario scenario{.checks = {.spans = true}, .options = {.metrics = true}};
  scenario.root.units = {Unit{.body = {call}}};
  return labelled(scenario);
}

TEST_CASE("a call that its client retries owes a span for each attempt, both under its node") {
  const Scenario scenario = scenario_of_call({.kind = Step::Kind::llm, .retried = true});
  Json block = Json::object();
  expect_trees(block, Surface::spans, predict(scenario), scenario);
  const Json& calls = block.at("span_tree").at(0).at("children").at(0).at("children");
  REQUIRE(calls.size() == 2);
  CHECK(calls[0].at("status") == "ERROR");
  CHECK(calls[1].at("status") == "OK");
}

TEST_CASE("a refused attempt owes a duration and no tokens, and a tool owes no metric") {
  const auto recordings = [](const Step& call) {
    const Scenario scenario = scenario_of_call(call);
    return expected_metrics(predict(scenario), scenario);
  };
  const Json retried = recordings({.kind = Step::Kind::llm, .retried = true});
  REQUIRE(retried.size() == recordings({.kind = Step::Kind::llm}).size() + 1);
  CHECK(retried[0].at("instrument") == "openarmature.gen_ai.client.operation.duration");
  CHECK(retried[0].at("dimensions").contains("error.type"));
  CHECK(recordings({.kind = Step::Kind::tool}).empty());
}

}  // namespace
}  // namespace conform::explore
