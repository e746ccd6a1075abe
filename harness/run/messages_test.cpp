#include "harness/run/messages.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace conform::run {
namespace {

using Catch::Matchers::ContainsSubstring;

Json reply_to_one_action(const std::string& line) {
  return read_reply(line, 1, parse_json(R"({"actions": [{}]})"));
}

}  // namespace

TEST_CASE("a greeting gives the engine, its features and its capabilities") {
  const protocol::Description adapter = read_greeting(R"({"id": 0, "protocol": 1,
      "engine": {"name": "e", "version": "2"}, "features": ["graph"], "capabilities": {"c": true}})");
  CHECK(adapter.engine_name == "e");
  CHECK(adapter.features == std::vector<std::string>{"graph", "graph.core", "graph.subgraphs"});
  CHECK(adapter.capabilities.at("c"));
  CHECK_THROWS_WITH(read_greeting(R"({"id": 0, "protocol": 2})"), ContainsSubstring("protocol"));
}

TEST_CASE("a reply must say how each action ended") {
  CHECK_NOTHROW(reply_to_one_action(R"({"id": 1, "results": [{"outcome": "completed"}]})"));
  for (const char* line : {R"({"id": 1, "results": []})", R"({"id": 1, "results": [{}]})",
                           R"({"id": 1, "results": [{"outcome": "errored"}]})",
                           R"({"id": 2, "results": [{"outcome": "completed"}]})", "starting up"}) {
    CHECK_THROWS_AS(reply_to_one_action(line), AdapterFault);
  }
  CHECK_THROWS_AS(reply_to_one_action(R"({"id": 1, "unsupported": "x"})"), protocol::Unsupported);
}

}  // namespace conform::run
