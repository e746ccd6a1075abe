#include "harness/judge/assertions/assertions.hpp"

#include <catch2/catch_test_macros.hpp>

#include "harness/judge/assertions/secrets.hpp"
#include "harness/judge/judge.hpp"

namespace conform::judge {
namespace {

std::string outline_of_forest(const Json& trees) {
  std::string text;
  for (const Json& tree : trees) {
    text += text_member(tree, "name") + "(" + outline_of_forest(member(tree, "children")) + ")";
  }
  return text;
}

bool holds_for_spans(const std::string& expected, const std::string& spans) {
  static const spec::Vocabulary vocabulary;
  auto file = fixture::parse_cases("t.yaml", "expected: " + expected).at(0);
  return assertions_hold(prepare_expectation_file(std::move(file), vocabulary, "case"),
                         parse_json(R"({"actions": [{"spans": )" + spans + "}]}"));
}

TEST_CASE("a forest has children in order of start, and takes no parent from another trace") {
  const Json spans = parse_json(R"([
    {"name": "late", "trace_id": "t", "id": "3", "parent": "1", "start": 3},
    {"name": "early", "trace_id": "t", "id": "2", "parent": "1", "start": 2},
    {"name": "run", "trace_id": "t", "id": "1", "start": 1},
    {"name": "stranger", "trace_id": "u", "id": "4", "parent": "1", "start": 4}])");
  CHECK(outline_of_forest(forest(spans)) == "run(early()late())stranger()");
}

TEST_CASE("a forest loses no span of a cycle") {
  const std::string outline = outline_of_forest(forest(parse_json(R"([
    {"name": "a", "trace_id": "t", "id": "1", "parent": "2"},
    {"name": "b", "trace_id": "t", "id": "2", "parent": "1"}])")));
  CHECK((outline == "a(b())" || outline == "b(a())"));
}

TEST_CASE("never_exported finds an encoded text, spares ids, and does not hold without spans") {
  const std::string expected = "{never_exported: [the vault code, '271828']}";
  CHECK(holds_for_spans(expected, R"([{"name": "run", "id": "00271828"}])"));
  CHECK_FALSE(holds_for_spans(expected, R"([{"name": "run", "attributes": {"n": 271828}}])"));
  CHECK_FALSE(holds_for_spans(
      expected, R"([{"name": "run", "events": [{"name": "?q=the%20vault%20code"}]}])"));
  CHECK_FALSE(holds_for_spans(expected, "[]"));
}

TEST_CASE("a secret that holds another is hidden whole, and a leak's place quotes neither") {
  const Secrets secrets(fixture::node_of(Json::array({"vault", "the vault code"}),
                                         [] { return fixture::Position{1}; }));
  CHECK(secrets.hidden_in("say the vault code") == "say [never_exported 2]");
  CHECK(secrets.leaks_in(parse_json(R"({"spans": [{"name": "open vault"}]})")) ==
        "entry 1 in name of open [never_exported 1]");
}

}  // namespace
}  // namespace conform::judge
