#include "harness/base/regex.hpp"

#include <catch2/catch_test_macros.hpp>

#include "harness/base/text.hpp"

namespace conform {
namespace {

TEST_CASE("only a whole pattern token is compiled, and its dot matches a line end") {
  CHECK(compile_pattern_token("re:a") == nullptr);
  CHECK(compile_pattern_token("<re:a> b") == nullptr);
  CHECK(RE2::FullMatch("a\nb", *compile_pattern_token("<re:a.b>")));
  CHECK(RE2::FullMatch("", *compile_pattern_token("<re:>")));
  CHECK_THROWS_AS(compile_pattern_token("<re:(>"), std::runtime_error);
}

TEST_CASE("a literal pattern matches its text and no other") {
  const std::string text = "a.b*(c)[d]{2}\\\n|^$>";
  const auto pattern = compile_pattern_token(pattern_token(literal_pattern(text)));
  CHECK(RE2::FullMatch(text, *pattern));
  CHECK_FALSE(RE2::FullMatch("axb" + text.substr(3), *pattern));
}

}  // namespace
}  // namespace conform
