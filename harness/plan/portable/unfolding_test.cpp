#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "harness/fixture/case.hpp"
#include "harness/plan/portable/parts.hpp"

namespace conform::plan {
namespace {

/// The path of each call, with `!` if it fails and `?` if it may be cancelled.
std::string calls_of_graph(const std::string& graph) {
  const auto cases = fixture::parse_cases("t.yaml", "portable_graph: " + graph);
  const Outline outline = unfold(read_portable_graph(cases.at(0).source.at("portable_graph")));
  std::string calls;
  for (const Activity& activity : outline.activities) {
    if (activity.kind == Activity::Kind::call) {
      calls +=
          activity.path + (activity.fails ? "!" : "") + (activity.may_be_cut_short ? "? " : " ");
    }
  }
  return calls;
}

TEST_CASE("each call's path tells it from its twins in other instances, branches and attempts") {
  CHECK(calls_of_graph("{each: {instances: 2, nodes: {ask: [call]}}}") ==
        "each[0]/ask/call_1 each[1]/ask/call_1 ");
  CHECK(calls_of_graph("{fork: {branches: {left: {nodes: {ask: [call, call]}}}}}") ==
        "fork[left]/ask/call_1 fork[left]/ask/call_2 ");
  CHECK(calls_of_graph("{ask: {attempts: 3, steps: [{fails: call, times: 1}]}}") ==
        "ask/call_1! ask/call_1#1 ");
}

TEST_CASE("a failure may cancel the instances beside it, and the nodes after it do not run") {
  CHECK(calls_of_graph("{each: {instances: 2, nodes: {ask: [{fails: call, instance: 1}]}},"
                       " after: [call]}") == "each[0]/ask/call_1? each[1]/ask/call_1! ");
}

TEST_CASE("a graph whose result the schedule would decide is refused") {
  CHECK_THROWS_WITH(calls_of_graph("{each: {instances: 2, nodes: {ask: [call, fails: raise]}}}"),
                    Catch::Matchers::ContainsSubstring("the schedule decides"));
}

}  // namespace
}  // namespace conform::plan
