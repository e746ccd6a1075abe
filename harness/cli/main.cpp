#include <exception>
#include <format>
#include <iostream>

#include <fcntl.h>
#include <re2/re2.h>
#include <unistd.h>

#include "harness/base/command_keys.hpp"
#include "harness/base/out_of_memory.hpp"
#include "harness/cli/commands/commands.hpp"
#include "harness/cli/console.hpp"
#include "harness/process/environment.hpp"

/// jemalloc's options, if it is linked. Without huge pages, a fifth of the time that a large trace
/// takes goes to page faults.
extern "C" {
const char* malloc_conf = "thp:always";
}

namespace {

/// A closed standard stream would lend its number to the next file or socket, and our output would
/// go there. With a read-only file in its place, writing fails as it should.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) == -1) {
      open("/dev/null", O_RDONLY);
    }
  }
}

}  // namespace

int main(int count, char** arguments) {
  using namespace conform::cli;
  occupy_closed_streams();
  conform::hide_home_folder();
  const std::vector<CommandRow> table{
      {"run", "Run fixtures on an engine and judge it", run_command,
       "conform run spec/ --adapter ./my-adapter --junit junit.xml"},
      {"check", "Judge recorded traces, or those that a command exports", check_command,
       "conform check --expect expected.yaml -- python app.py"},
      {"record", "Print an expectation file from traces or from a command's run", record_command,
       "conform record -- python app.py > expected.yaml"},
      {"show", "Print the traces of a file, a command or a fixture as trees", show_command,
       "conform show traces.json --attributes"},
      {"lint", "Load and lower fixtures without running them", lint_command,
       "conform lint fixtures/"},
      {"audit", "Prove that each assertion of the fixtures can fail", audit_command,
       "conform audit fixtures/"},
      {"explore", "Generate fixtures, run them, and shrink what fails", explore_command,
       "conform explore --adapter ./my-adapter --seed 7"},
      {"report", "Merge the results of shards, or compare runs", report_command,
       "conform report results/*.json --html report.html"},
      {"adapter", "Serve the reference engine, or check an adapter"},
      {"adapter serve", "Speak the adapter protocol for the reference engine",
       adapter_serve_command, "conform adapter serve < requests.jsonl"},
      {"adapter check", "Tell whether an adapter speaks the protocol", adapter_check_command,
       "conform adapter check 'node adapter.js'"},
  };
  const std::vector<std::string> words(arguments + 1, arguments + count);
  try {
    const ExitCode code = dispatch(table, CONFORM_VERSION, words);
    if (std::cout.flush()) {
      return code;
    }
    complain("cannot write to standard output; is the disk full, or the reader gone?");
  } catch (const std::exception& error) {
    // The message may quote the command line.
    std::string message = conform::reason_of(error);
    for (const conform::CommandKey& key : conform::keys_in_command(words)) {
      RE2::GlobalReplace(&message, R"((^|\W))" + RE2::QuoteMeta(key.value) + R"(($|\W))",
                         std::format(R"(\1{}\2)", conform::hidden_key));
    }
    complain(message);
  }
  return nothing_judged;
}
