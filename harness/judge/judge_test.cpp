#include "harness/judge/judge.hpp"

#include <catch2/catch_test_macros.hpp>

#include "harness/judge/unknown_keys.hpp"

namespace conform::judge {
namespace {

const spec::Vocabulary& whole_vocabulary() {
  static const spec::Vocabulary vocabulary;
  return vocabulary;
}

/// The rest begins on line 5.
fixture::Case one_node_case(const std::string& rest) {
  const std::string graph = R"(state: {fields: {n: {type: int, default: 0}}}
entry: only
nodes: {only: {update: {n: 1}}}
edges: [{from: only, to: END}]
)";
  return fixture::parse_cases("t.yaml", graph + rest).at(0);
}

std::vector<std::string> paths_at_fault(const std::string& rest, const std::string& result) {
  const Judgement judgement = judge(prepare(one_node_case(rest), whole_vocabulary()),
                                    parse_json(R"({"actions": [)" + result + "]}"));
  std::vector<std::string> paths;
  paths.reserve(judgement.mismatches.size());
  for (const Mismatch& mismatch : judgement.mismatches) {
    paths.push_back(text_of(mismatch.path));
  }
  return paths;
}

TEST_CASE("a call that raises fails its case though every assertion holds, unless one expects it") {
  const std::string raised =
      R"({"outcome": "errored", "state": {"n": 1}, "error": {"category": "node_exception"}})";
  CHECK(paths_at_fault("expected: {final_state: {n: 1}}", raised) ==
        std::vector<std::string>{"raised"});
  CHECK(paths_at_fault("expected_error: {category: node_exception}", raised).empty());
}

TEST_CASE("a call that stops early fails its case, unless the plan gives it a reason") {
  for (const std::string outcome : {"crashed", "suspended"}) {
    const std::string result = R"({"visits": [], "outcome": ")" + outcome + R"("})";
    CHECK(paths_at_fault("expected: {execution_order: []}", result) ==
          std::vector<std::string>{"outcome"});
  }
}

TEST_CASE("a result that lacks what is asserted does not pass") {
  const std::string expected = "expected: {final_state: {n: 1}}";
  CHECK(paths_at_fault(expected, R"({"outcome": "completed", "state": {"n": 1}})").empty());
  CHECK_FALSE(paths_at_fault(expected, R"({"outcome": "completed"})").empty());
}

TEST_CASE("every unknown key of a case is reported, in the order of the file") {
  const auto errors = errors_of(
      one_node_case("initail_state: {}\nexpected:\n  final_state: {n: 1}\n  span_tre: []"),
      whole_vocabulary());
  REQUIRE(errors.size() == 2);
  CHECK(errors[0].located("t.yaml").starts_with("t.yaml:5:"));
  CHECK(errors[1].located("t.yaml").starts_with("t.yaml:8:"));
}

}  // namespace
}  // namespace conform::judge
