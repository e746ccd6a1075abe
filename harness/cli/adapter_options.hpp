#pragma once

#include <string>
#include <vector>

#include "harness/cli/command.hpp"
#include "harness/run/workers.hpp"

namespace conform::cli {

/// How the reference engine is to behave.
struct ReferenceOptions {
  std::string observer = "queue";
  std::vector<std::string> faults;
  std::vector<std::string> withheld;

  void declare(std::vector<Option>& options);
  /// The same as arguments, without what is the default.
  [[nodiscard]] std::vector<std::string> arguments() const;
  /// Starts `conform-reference`, which lies beside this program. Throws for an unknown name.
  [[nodiscard]] run::AdapterCommand command() const;
};

/// The options of every command that runs cases on an adapter.
struct AdapterOptions {
  std::string adapter;
  ReferenceOptions reference;
  int jobs = 0;
  double timeout = run::WorkerSettings().timeout_seconds;
  std::vector<std::string> rules;

  void declare(std::vector<Option>& options);
  /// Throws if the options contradict each other or name something unknown.
  [[nodiscard]] run::WorkerSettings settings() const;
  /// The arguments that a rerun of one case needs to get the same verdict.
  [[nodiscard]] std::vector<std::string> arguments() const;
};

/// Appends an option once for each of its values.
void append_arguments(std::vector<std::string>& arguments, const std::string& option,
                      const std::vector<std::string>& values);

/// The arguments as they are typed after a command, each with a space before it.
std::string typed_arguments(const std::vector<std::string>& arguments);

/// How to call this program from the current folder.
std::string program_name();

}  // namespace conform::cli
