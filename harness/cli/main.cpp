#include <exception>

#include "harness/cli/commands/commands.hpp"
#include "harness/cli/console.hpp"
#include "harness/process/process_group.hpp"

int main(int count, char** arguments) {
  using namespace conform::cli;
  conform::hide_home_folder();
  const std::vector<CommandRow> table{
      {"run", "Run fixtures on an engine and judge it", run_command},
      {"check", "Judge recorded traces, or those that a command exports", check_command},
      {"record", "Print an expectation file that such traces satisfy", record_command},
      {"lint", "Load and lower fixtures without running them", lint_command},
      {"audit", "Prove that each assertion of the fixtures can fail", audit_command},
      {"explore", "Generate fixtures, run them, and shrink what fails", explore_command},
      {"report", "Merge the results of shards, or compare implementations", report_command},
      {"adapter", "Serve the reference engine, or check an adapter"},
      {"adapter serve", "Speak the adapter protocol for the reference engine",
       adapter_serve_command},
      {"adapter check", "Tell whether an adapter speaks the protocol", adapter_check_command},
  };
  try {
    return dispatch(table, CONFORM_VERSION, {arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    complain(error.what());
    return nothing_judged;
  }
}
