#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace conform::cli {

/// The process's exit codes, which CI systems depend on.
enum ExitCode : int { gate_passes = 0, gate_fails = 1, nothing_judged = 2 };

/// One option of a command, bound to the variable that receives it. A `bool` is a flag, and a
/// vector may be given several times. Numbers must not be negative.
struct Option {
  using Target = std::variant<bool*, int*, double*, std::string*, std::vector<std::string>*>;

  /// `--name` for an option, a bare word for positional arguments, or `--` for everything that
  /// follows a double dash. Without its dashes it is also the option's key in `conform.toml`.
  std::string name;
  /// What the help calls the value, such as `FILE`.
  std::string placeholder;
  std::string help;
  Target target;
};

/// What a command's function returns. `execute` owns the variables that the options point to.
/// An exception that escapes it is printed and becomes `nothing_judged`.
struct Command {
  std::vector<Option> options;
  std::function<ExitCode()> execute;
  /// Optional. Called before `execute`, and also when the usage is faulty, with the options that
  /// could be read.
  std::function<void()> prepare;
};

/// A row of the command table in main.cpp.
struct CommandRow {
  /// One word, or a group and a word, as in `adapter serve`. A group has a row of its own,
  /// without `declare`, before its members.
  std::string name;
  std::string summary;
  Command (*declare)() = nullptr;
  /// A whole command line, for the help.
  std::string example;
};

/// Parses the arguments, takes what they leave unset from `conform.toml`, and executes the command
/// that they name. Throws if the arguments or the configuration file are faulty.
ExitCode dispatch(const std::vector<CommandRow>& table, const std::string& version,
                  std::vector<std::string> arguments);

}  // namespace conform::cli
