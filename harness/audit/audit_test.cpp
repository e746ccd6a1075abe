#include "harness/audit/audit.hpp"

#include <catch2/catch_test_macros.hpp>

#include "harness/audit/damage.hpp"
#include "harness/audit/witnesses.hpp"
#include "harness/base/random.hpp"
#include "harness/judge/match/expectations.hpp"

namespace conform::audit {
namespace {

Json one_span() {
  return parse_json(
      R"({"actions": [{"spans": [{"id": "1", "trace_id": "t", "name": "a", "status": "OK", "attributes": {"n": 1}}]}]})");
}

judge::PreparedCase case_of_tree(const std::string& tree) {
  static const spec::Vocabulary vocabulary;
  auto file = fixture::parse_cases("t.yaml", "expected: {span_tree: " + tree + "}").at(0);
  return judge::prepare_expectation_file(std::move(file), vocabulary, "case");
}

Findings audit_tree(const std::string& tree) {
  return audit_case(case_of_tree(tree), one_span());
}

TEST_CASE("a change that a witness refutes fails the whole case") {
  Random random(19);
  std::size_t refuted = 0;
  std::size_t surviving = 0;
  for (int round = 0; round < 100; ++round) {
    // Entries without attributes suit any span, so some changes are made up for by another pairing.
    Json entries = Json::array();
    Json spans = Json::array();
    for (std::size_t left = 1 + random.below(12); left > 0; --left) {
      const Json attributes = {{"n", random.below(4)}};
      spans.push_back({{"id", std::to_string(left)}, {"name", "a"}, {"attributes", attributes}});
      entries.push_back(random.chance(90) ? Json{{"attributes", attributes}} : Json{{"name", "a"}});
    }
    const Json view = {{"actions", Json::array({{{"spans", spans}}})}};
    judge::PreparedCase mutant = case_of_tree(json_text(entries));
    Witnesses witnesses(mutant, view);
    for (fixture::Node& entry : mutant.source->source.children[0].children[0].children) {
      fixture::Node& value =
          entry.has("attributes") ? entry.children[0].children[0] : entry.children[0];
      const Json written =
          std::exchange(value.scalar, value.is_text() ? Json("b") : Json(random.below(4)));
      mutant.expectations = std::make_shared<judge::Expectations>(
          judge::read_expectations(mutant.source->source, mutant.lowered.scopes));
      const bool holds = judge::assertions_hold(mutant, view);
      const bool is_refuted = witnesses.refute(value, value.scalar);
      REQUIRE_FALSE((holds && is_refuted));
      refuted += is_refuted ? 1 : 0;
      surviving += holds && value.scalar != written ? 1 : 0;
      value.scalar = written;
    }
  }
  CHECK(refuted > 50);
  CHECK(surviving > 50);
}

TEST_CASE("each written value is killed, and the assertion by damage") {
  const Findings findings = audit_tree("[{name: a, status: OK, attributes: {n: 1}}]");
  CHECK(findings.values_killed == 3);
  CHECK(findings.damage_killed == 1);
  CHECK(findings.survivors.empty());
}

TEST_CASE("a statement of absence is equivalent when changed, and is killed by damage instead") {
  const Findings findings = audit_tree("[{name: a, attributes_absent: [secret]}]");
  CHECK(findings.equivalent == 1);
  CHECK(findings.damage_killed == 2);
}

TEST_CASE("a large tree's statements of absence count as a small one's do") {
  for (const std::size_t width : {3, 150}) {
    Json entries = Json::array();
    Json spans = Json::array();
    for (std::size_t index = 0; index < width; ++index) {
      const std::string name = std::to_string(index);
      spans.push_back({{"id", name}, {"name", "s" + name}, {"attributes", {{"n", 1}}}});
      entries.push_back({{"name", "s" + name}, {"attributes_absent", Json::array({"k" + name})}});
    }
    const Json view = {{"actions", Json::array({{{"spans", spans}}})}};
    const judge::PreparedCase prepared = case_of_tree(json_text(entries));
    const Findings findings = audit_case(prepared, view);
    CHECK(findings.damage_killed == width + 1);
    CHECK(findings.survivors.empty());
    const fixture::Node& first = prepared.source->source.children[0].children[0].children[0];
    CHECK(Witnesses(prepared, view).refute_absence(first.children[1]));
  }
}

TEST_CASE("damage that nothing notices is all undone") {
  Json view = one_span();
  std::size_t damaged = 0;
  CHECK_FALSE(find_damage(view, {.words = {"name"}}, [&] {
    damaged += view != one_span() ? 1 : 0;
    return false;
  }));
  CHECK(damaged > 10);
  CHECK(view == one_span());
}

}  // namespace
}  // namespace conform::audit
