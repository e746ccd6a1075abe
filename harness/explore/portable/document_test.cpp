#include "harness/explore/portable/document.hpp"

#include <catch2/catch_test_macros.hpp>

#include "harness/explore/generator.hpp"
#include "harness/judge/judge.hpp"

namespace conform::explore {
namespace {

TEST_CASE("a generated portable case is valid, and needs only what the adapter declares") {
  const protocol::Description adapter{.features = {"graph.core", "graph.subgraphs", "fan_out.core",
                                                   "middleware.retry.core", "tracing", "llm.text"}};
  const Repertoire repertoire(adapter, true);
  const spec::Vocabulary vocabulary;
  for (std::uint64_t index = 0; index < 30; ++index) {
    const std::string text = json_text(portable_fixture(generate(repertoire, {}, 1, index)));
    CAPTURE(text);
    const auto prepared = judge::prepare(fixture::parse_cases("t.yaml", text).at(0), vocabulary);
    for (const Json& feature : prepared.lowered.plan.at("features")) {
      CHECK(std::ranges::count(adapter.features, feature.get<std::string>()) == 1);
    }
  }
}

}  // namespace
}  // namespace conform::explore
