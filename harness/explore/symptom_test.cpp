#include "harness/explore/symptom.hpp"

#include <catch2/catch_test_macros.hpp>

namespace conform::explore {
namespace {

/// The symptom of a mismatch at the span of the only node of a graph.
std::string sentence_at_node(Mismatch mismatch) {
  Scenario scenario{.checks = {.spans = true}};
  scenario.root.units = {Unit{}};
  const Document document = write_document(scenario);
  int line = 0;
  const auto source = fixture::node_of(document.fixture, [&] { return fixture::Position{++line}; });
  mismatch.position =
      source.at("expected").at("span_tree").children[0].at("children").children[0].position;
  const CaseResult result{.verdict = Verdict::fail, .findings = {{mismatch}}};
  return symptoms_of(result, source, document).at(0).sentence();
}

TEST_CASE("a symptom goes by a mismatch's kind, whatever its words are") {
  using Kind = Mismatch::Kind;
  CHECK(sentence_at_node({.path = {"work"}, .kind = Kind::missing}) ==
        "the span of a node is missing");
  CHECK(sentence_at_node({.path = {"work"}, .kind = Kind::moved}) ==
        "the span of a node has the wrong parent");
  CHECK(sentence_at_node({.path = {"status"}, .expected = "under x", .kind = Kind::value}) ==
        "the span of a node has the wrong status");
  CHECK(
      sentence_at_node({.path = {"x"}, .kind = Kind::extra, .subject = "openarmature.tool.call"}) ==
      "the span of a call is not expected");
}

}  // namespace
}  // namespace conform::explore
