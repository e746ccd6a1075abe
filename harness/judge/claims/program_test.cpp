#include "harness/judge/claims/program.hpp"

#include <catch2/catch_test_macros.hpp>

#include "harness/judge/claims/linker.hpp"
#include "harness/judge/claims/watchdog.hpp"

namespace conform::judge {

TEST_CASE("a query is linked with the definitions that it uses, and no others") {
  const LinkedQuery& query = linked(R"(root | .siblings == "observations")");
  CHECK(query.text.find("def parent") < query.text.find("def ancestors"));
  CHECK(query.text.find("def ancestors") < query.text.find("def root"));
  CHECK(query.text.find("def siblings") == std::string::npos);
  CHECK(query.text.find("def observations") == std::string::npos);
  CHECK(query.words.contains("$evidence"));
}

TEST_CASE("a query gives the same answer in this process and in a child") {
  const JqValue input(to_jq(parse_json(R"([{"n": 2}])")));
  for (const auto& [query, answer] : std::initializer_list<std::pair<std::string, std::string>>{
           {"range(.n)", "[0,1]"}, {"empty", "[]"}, {R"(1, error("no"))", R"({"error":"no"})"}}) {
    const auto program = borrow_program(query);
    CHECK(run_briefly(program.get(), input) == answer);
    CHECK(run_confined(program.get(), input) == answer);
  }
}

TEST_CASE("a query that takes long is given up in this process, and its program serves again") {
  const auto program = borrow_program("last(range(.))");
  CHECK_FALSE(run_briefly(program.get(), JqValue(to_jq(parse_json("[1e18]")))).has_value());
  CHECK(run_confined(program.get(), JqValue(to_jq(parse_json("[3]")))) == "[2]");
}

}  // namespace conform::judge
