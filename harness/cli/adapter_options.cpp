#include "harness/cli/adapter_options.hpp"

#include <cerrno>
#include <filesystem>
#include <format>

#include "adapter/reference/options.hpp"
#include "harness/base/command_keys.hpp"
#include "harness/base/text.hpp"
#include "harness/judge/rules/choice.hpp"
#include "harness/judge/rules/rules.hpp"

namespace conform::cli {
namespace {

/// A week: as good as no time-out, and far from where a clock's arithmetic overflows.
constexpr double longest_timeout_seconds = 7 * 24 * 3600;

}  // namespace

void ReferenceOptions::declare(std::vector<Option>& options) {
  options.push_back(
      {"--observer", "queue|inline", "Where the reference engine registers spans", &observer});
  options.push_back({"--fault", "NAME",
                     "Give the reference engine a known defect: " +
                         join({reference::fault_names.begin(), reference::fault_names.end()}, ", "),
                     &faults});
  options.push_back({"--without", "CAPABILITY",
                     "Take an optional capability from the reference engine", &withheld});
}

std::vector<std::string> ReferenceOptions::arguments() const {
  std::vector<std::string> words;
  if (observer != ReferenceOptions().observer) {
    append_arguments(words, "--observer", {observer});
  }
  append_arguments(words, "--fault", faults);
  append_arguments(words, "--without", withheld);
  return words;
}

run::AdapterCommand ReferenceOptions::command() const {
  std::vector<std::string> words = arguments();
  reference::parse_options(words);
  const std::string text = "conform adapter serve" + typed_arguments(words);
  words.insert(
      words.begin(),
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("conform-reference"));
  return {words, text};
}

void AdapterOptions::declare(std::vector<Option>& options) {
  options.push_back({"--adapter", "COMMAND",
                     "The shell command of the adapter under test (default: the reference engine)",
                     &adapter});
  reference.declare(options);
  options.push_back(
      {"--jobs", "N", "The most adapters to run at once (default: by cores and by need)", &jobs});
  options.push_back({"--timeout", "SECONDS",
                     std::format("How long an adapter has for a case (default: {})", timeout),
                     &timeout});
  options.push_back(
      {"--rules", "NAME,...",
       "The sets or rules to apply (default: structure); +NAME adds one, and -NAME drops one",
       &rules});
}

run::WorkerSettings AdapterOptions::settings() const {
  if (!(timeout > 0)) {
    throw std::runtime_error("--timeout takes a number of seconds above 0");
  }
  run::WorkerSettings chosen{.adapter = run::shell_command(adapter),
                             .timeout_seconds = std::min(timeout, longest_timeout_seconds),
                             .jobs = jobs};
  chosen.rules = judge::parse_rule_choice(rules, chosen.rules);
  if (adapter.empty()) {
    chosen.adapter = reference.command();
    if (judge::is_chosen(chosen.rules, "wire", "call_time")) {
      chosen.adapter.arguments.emplace_back("--real-time");
    }
  } else if (!reference.arguments().empty()) {
    throw std::runtime_error("--observer, --fault and --without do not go with --adapter");
  }
  return chosen;
}

std::vector<std::string> AdapterOptions::arguments() const {
  std::vector<std::string> words = reference.arguments();
  if (!adapter.empty()) {
    append_arguments(words, "--adapter", {without_keys(adapter)});
  }
  if (timeout != AdapterOptions().timeout) {
    append_arguments(words, "--timeout", {std::format("{}", timeout)});
  }
  append_arguments(words, "--rules", rules);
  return words;
}

void append_arguments(std::vector<std::string>& arguments, const std::string& option,
                      const std::vector<std::string>& values) {
  for (const std::string& value : values) {
    arguments.push_back(option);
    arguments.push_back(value);
  }
}

std::string typed_arguments(const std::vector<std::string>& arguments) {
  std::string text;
  for (const std::string& argument : arguments) {
    text += " " + shell_word(argument);
  }
  return text;
}

std::string program_name() {
  const std::filesystem::path called = program_invocation_name;
  const std::filesystem::path nearby = called.lexically_relative(std::filesystem::current_path());
  const bool below = called.is_absolute() && nearby.has_parent_path() && *nearby.begin() != "..";
  return shell_word((below ? nearby : called).string());
}

}  // namespace conform::cli
