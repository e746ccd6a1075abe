#include "harness/cli/trace_options.hpp"

#include <format>
#include <stdexcept>

#include <absl/strings/ascii.h>
#include <re2/re2.h>
#include <unistd.h>

#include "harness/cli/adapter_options.hpp"

namespace conform::cli {

void TraceOptions::declare(std::vector<Option>& options, const std::string& expect_help) {
  check::TracedCommand& command = given.command;
  options.insert(
      options.end(),
      {{"traces", "TRACE",
        "OTLP, Langfuse, Jaeger, Zipkin, Phoenix or console files; - is standard input",
        &given.files},
       {"--expect", "FILE", expect_help, &given.expect},
       {"--mock", "FILE", "A script of replies for the command's model calls", &given.mock},
       {"--save", "FILE", "Keep what the command sent, as OTLP that check reads", &given.save},
       {"--timeout", "SECONDS",
        std::format("How long the command may run (default: {})", command.timeout_seconds),
        &command.timeout_seconds},
       {"--real-llm", "", "Let the command call its model vendors, with its own keys",
        &command.real_llm},
       {"--allow-host", "HOST", "Let the command reach this host; * stands for any text",
        &command.allowed_hosts},
       {"--", "COMMAND...", "Run this with its telemetry sent to conform, in place of files",
        &command.words}});
}

check::Inputs TraceOptions::inputs() const {
  check::Inputs chosen = given;
  if (!(chosen.command.timeout_seconds > 0)) {
    throw std::runtime_error("--timeout takes a number of seconds above 0");
  }
  for (std::string& host : chosen.command.allowed_hosts) {
    absl::AsciiStrToLower(&host);
    if (!RE2::FullMatch(host, R"([\w.*-]+|[[:xdigit:]]*:[[:xdigit:]]*:[[:xdigit:]:.]*)")) {
      throw std::runtime_error(
          "--allow-host takes one name, such as api.example.com, with no scheme, port or path");
    }
  }
  if (!chosen.files.empty() && !chosen.command.words.empty()) {
    throw std::runtime_error("name trace files or a command after `--`, not both");
  }
  if (chosen.files.empty() && chosen.command.words.empty()) {
    if (isatty(STDIN_FILENO) == 1) {
      throw std::runtime_error("name one or more trace files, or a command after `--`");
    }
    chosen.files = {"-"};
  }
  return chosen;
}

std::vector<std::string> TraceOptions::arguments() const {
  const check::TracedCommand& command = given.command;
  std::vector<std::string> words = given.files;
  if (!given.expect.empty()) {
    append_arguments(words, "--expect", {given.expect});
  }
  if (!given.mock.empty()) {
    append_arguments(words, "--mock", {given.mock});
  }
  if (command.timeout_seconds != check::TracedCommand().timeout_seconds) {
    append_arguments(words, "--timeout", {std::format("{}", command.timeout_seconds)});
  }
  append_arguments(words, "--allow-host", command.allowed_hosts);
  if (command.real_llm) {
    words.emplace_back("--real-llm");
  }
  if (!command.words.empty()) {
    words.emplace_back("--");
    words.insert(words.end(), command.words.begin(), command.words.end());
  }
  return words;
}

}  // namespace conform::cli
