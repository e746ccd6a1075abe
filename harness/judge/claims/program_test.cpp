#include "harness/judge/claims/program.hpp"

#include <set>

#include <catch2/catch_test_macros.hpp>

#include "harness/judge/claims/batches.hpp"
#include "harness/judge/claims/linker.hpp"
#include "harness/judge/claims/queries.hpp"
#include "harness/judge/claims/watchdog.hpp"

namespace conform::judge {

TEST_CASE("a query is linked with the definitions that it uses, and no others") {
  const std::string text = linked_text(R"(root | .siblings == "observations")");
  CHECK(text.find("def parent") < text.find("def ancestors"));
  CHECK(text.find("def ancestors") < text.find("def root"));
  CHECK(text.find("def siblings") == std::string::npos);
  CHECK(text.find("def observations") == std::string::npos);
  CHECK(text.find("$evidence") != std::string::npos);
}

TEST_CASE("a query gives the same answer in this process and in a child") {
  const JqValue input(to_jq(parse_json(R"([{"n": 2}])")));
  for (const auto& [query, answer] : std::initializer_list<std::pair<std::string, std::string>>{
           {"range(.n)", "[0,1]"}, {"empty", "[]"}, {R"(1, error("no"))", R"({"error":"no"})"}}) {
    const auto program = borrow_program(query).program;
    CHECK(run_briefly(program.get(), input) == answer);
    CHECK(run_confined(program.get(), input) == answer);
  }
}

TEST_CASE("a query that takes long is given up in this process, and its program serves again") {
  const auto program = borrow_program("last(range(.))").program;
  CHECK_FALSE(run_briefly(program.get(), JqValue(to_jq(parse_json("[1e18]")))).has_value());
  CHECK(run_confined(program.get(), JqValue(to_jq(parse_json("[3]")))) == "[2]");
}

TEST_CASE("announced queries share programs, and each gives its own answer") {
  constexpr int count = 150;
  const auto query = [](int number) { return "1000 + " + std::to_string(number); };
  for (int number = 0; number < count; ++number) {
    announce_query(query(number));
  }
  CHECK_THROWS_AS(borrow_program("1000 +"), QueryInvalid);
  std::set<jq_state*> programs;
  for (int number = 0; number < count; ++number) {
    const auto [program, choice, code] = borrow_program(query(number));
    Json variables = parse_json("[0, 0, 0, 0, 0, 0, 0, 0, 0]");
    variables.push_back(choice);
    CHECK(run_briefly(program.get(), JqValue(to_jq(variables))) ==
          "[" + std::to_string(1000 + number) + "]");
    programs.insert(program.get());
  }
  CHECK(programs.size() < count / 10);
}

TEST_CASE("a program that stays in use is copied for the next borrower") {
  const auto first = borrow_program("2000").program;
  CHECK(borrow_program("2000").program != first);
}

}  // namespace conform::judge
