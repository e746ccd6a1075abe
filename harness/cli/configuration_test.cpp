#include "harness/cli/configuration.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace conform::cli {

TEST_CASE("settings read as they would be typed, and those of a section come first") {
  const std::vector<Setting> settings =
      parse_configuration("jobs = 2\n[adapter.check]\nwords = ['a b', true, 0.5]\n");
  REQUIRE(settings.size() == 2);
  CHECK(settings[0].section == std::vector<std::string>{"adapter", "check"});
  CHECK(settings[0].values == std::vector<std::string>{"a b", "true", "0.5"});
  CHECK(settings[1].key == "jobs");
}

TEST_CASE("a faulty setting is refused with its line") {
  using Catch::Matchers::StartsWith;
  CHECK_THROWS_WITH(parse_configuration("a = 1\nb = \n"), StartsWith("line 2"));
  CHECK_THROWS_WITH(parse_configuration("\n\nday = 2026-01-05\n"), StartsWith("line 3"));
}

}  // namespace conform::cli
