#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/check/expectation_file.hpp"
#include "harness/check/traced_command.hpp"
#include "harness/evidence/evidence.hpp"

namespace conform::check {

/// What `check` and `record` are given: trace files or a command, never both.
struct Inputs {
  std::vector<std::string> files;
  TracedCommand command;
  /// The expectation file, or empty.
  std::string expect;
  /// The file of a script for the mock, or empty.
  std::string mock;
  /// The file in which to keep what the command sent, or empty.
  std::string save;
};

/// What came of the inputs.
struct Gathered {
  /// It has one action.
  Evidence evidence;
  /// What fails the gate whatever is expected: a command that failed, or no span at all.
  std::vector<Mismatch> faults;
  /// Where texts of `never_exported` were found. They are no longer in the evidence.
  std::optional<Mismatch> leak;
  /// Why no verdict can be given, if `error_category` is not empty.
  std::string error_category;
  std::string error;
  std::vector<std::string> notes;

  [[nodiscard]] const Traffic& traffic() const { return evidence.actions.front().traffic; }
  /// Whether there is neither a span nor a Langfuse observation.
  [[nodiscard]] bool is_empty() const {
    return traffic().spans.empty() && traffic().langfuse.observations.empty();
  }
};

/// Reads the files, or runs the command with the mocks of `expectation`, which may be nullptr.
/// Throws as `read_trace_files` and `trace_command` do.
Gathered gather(const Inputs& inputs, const ExpectationFile* expectation);

}  // namespace conform::check
