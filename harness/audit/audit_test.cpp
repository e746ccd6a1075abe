#include "harness/audit/audit.hpp"

#include <catch2/catch_test_macros.hpp>

#include "harness/audit/damage.hpp"

namespace conform::audit {
namespace {

Json one_span() {
  return parse_json(
      R"({"actions": [{"spans": [{"id": "1", "trace_id": "t", "name": "a", "status": "OK", "attributes": {"n": 1}}]}]})");
}

Findings audit_tree(const std::string& tree) {
  static const spec::Vocabulary vocabulary;
  auto file = fixture::parse_cases("t.yaml", "expected: {span_tree: " + tree + "}").at(0);
  return audit_case(judge::prepare_expectation_file(std::move(file), vocabulary, "case"),
                    one_span());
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
