#include "reports/markdown.hpp"

#include <catch2/catch_test_macros.hpp>

namespace conform::reports {

TEST_CASE("a Markdown fence is longer than any run of backticks inside it") {
  RunResults results{.engine_name = "a`b", .cases = {{}}};
  results.cases[0].conclude(Verdict::error, "adapter_crash", "````");
  const std::string text = markdown_report({&results, 1});
  CHECK(text.find("`` a`b ``") != std::string::npos);
  CHECK(text.find("\n`````text\n") != std::string::npos);
}

}  // namespace conform::reports
