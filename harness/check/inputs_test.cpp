#include "harness/check/inputs.hpp"

#include <filesystem>
#include <fstream>

#include <catch2/catch_test_macros.hpp>
#include <unistd.h>

namespace conform::check {
namespace {

TEST_CASE("a leak is named by its place, and is then gone from the evidence") {
  const auto file =
      std::filesystem::temp_directory_path() / ("conform-leak-" + std::to_string(getpid()));
  std::ofstream(file) << R"({"resourceSpans": [{"scopeSpans": [{"scope": {"name": "of hunter2"},
                            "spans": [{"name": "ask hunter2"}]}]}]})";
  const ExpectationFile expectation(
      fixture::parse_cases("e.yaml", "expected: {never_exported: [hunter2]}").at(0));
  const Gathered gathered = gather({.files = {file}}, &expectation);
  std::filesystem::remove(file);
  CHECK(gathered.leak.value_or(Mismatch{}).account ==
        "found entry 1 in name of ask [never_exported 1]");
  CHECK(gathered.traffic().spans.at(0).name == "ask [never_exported 1]");
}

}  // namespace
}  // namespace conform::check
