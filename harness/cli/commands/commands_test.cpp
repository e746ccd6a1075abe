#include "harness/cli/commands/commands.hpp"

#include <algorithm>
#include <set>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace conform::cli {
namespace {

using Texts = std::vector<std::string>;

/// Gives an option a value, as the parser would.
template <class Value>
void give(const Command& command, std::string_view name, Value value) {
  const auto option = std::ranges::find(command.options, name, &Option::name);
  REQUIRE(option != command.options.end());
  *std::get<Value*>(option->target) = std::move(value);
}

TEST_CASE("each option of a command has a name and a variable of its own, and some help") {
  const Command command = GENERATE(as<Command (*)()>(), run_command, check_command, record_command,
                                   show_command, lint_command, audit_command, explore_command,
                                   report_command, adapter_serve_command, adapter_check_command)();
  std::set<std::string> names;
  std::set<Option::Target> targets;
  for (const Option& option : command.options) {
    CAPTURE(option.name);
    CHECK(names.insert(option.name).second);
    CHECK(targets.insert(option.target).second);
    CHECK_FALSE(option.help.empty());
    CHECK(option.placeholder.empty() == std::holds_alternative<bool*>(option.target));
  }
}

TEST_CASE("a command that is given nothing to judge says what to name, and does not pass") {
  const Command command = GENERATE(as<Command (*)()>(), run_command, lint_command, audit_command,
                                   report_command, adapter_check_command)();
  CHECK_THROWS_WITH(command.execute(), Catch::Matchers::ContainsSubstring("name "));
}

TEST_CASE("files and a command are refused together, so that neither is passed over") {
  const Command command =
      GENERATE(as<Command (*)()>(), check_command, record_command, show_command)();
  give(command, "traces", Texts{"traces.json"});
  give(command, "--", Texts{"true"});
  CHECK_THROWS_WITH(command.execute(), Catch::Matchers::ContainsSubstring("not both"));
}

}  // namespace
}  // namespace conform::cli
