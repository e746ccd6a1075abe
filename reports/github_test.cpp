#include "reports/github.hpp"

#include <algorithm>

#include <catch2/catch_test_macros.hpp>

namespace conform::reports {

TEST_CASE("a failing case is one annotation, at its path in the workspace") {
  RunResults results{.engine_name = "e", .cases = {{.file = "/w/a,b.yaml"}, {}}};
  results.cases[0].conclude(Verdict::error, "adapter_crash", "50%\n::warning::forged");
  results.cases[1].conclude(Verdict::pass);
  const std::string commands = github_annotations(results, "/w");
  CHECK(commands.starts_with("::error file=a%2Cb.yaml,line=1,"));
  CHECK(commands.find("50%25%0A") != std::string::npos);
  CHECK(std::ranges::count(commands, '\n') == 1);
}

}  // namespace conform::reports
