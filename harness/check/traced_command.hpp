#pragma once

#include <string>
#include <vector>

#include "harness/evidence/evidence.hpp"
#include "harness/mock/script.hpp"

namespace conform::check {

struct TracedCommand {
  std::vector<std::string> words;
  double timeout_seconds = 600;
  /// Leave the `OPENAI_*` variables as they are.
  bool real_llm = false;
  /// Its standard output goes to standard error, because ours is taken.
  bool output_to_errors = false;
};

struct CommandOutcome {
  Traffic traffic;
  /// As in "exited with status 3", or empty if it succeeded.
  std::string failure;
  bool timed_out = false;
  /// It exited, but a process of its group had to be ended.
  bool left_running = false;
  /// Exports that could not be read, each as a sentence.
  std::vector<std::string> unread;
};

/// Runs the command against a loopback receiver and the mocks, and then ends its process group.
/// Throws std::runtime_error if it cannot start, and Interrupted after a signal.
CommandOutcome trace_command(const TracedCommand& command, MockScript mocks);

}  // namespace conform::check
