#pragma once

#include <string>
#include <vector>

#include "harness/evidence/evidence.hpp"
#include "harness/mock/script.hpp"

namespace conform::check {

struct TracedCommand {
  std::vector<std::string> words;
  double timeout_seconds = 600;
  /// Leave the model vendors' variables as they are, and allow their hosts.
  bool real_llm = false;
  /// Names in lower case, in which `*` stands for any text.
  std::vector<std::string> allowed_hosts;
  /// Its standard output goes to standard error, because ours is taken.
  bool output_to_errors = false;
};

struct CommandOutcome {
  Traffic traffic;
  /// As in "exited with status 3", or empty if it succeeded.
  std::string failure;
  bool timed_out = false;
  /// Why some of its telemetry may be missing, each as a sentence.
  std::vector<std::string> unread;
  /// What fails nothing, but the user should know: hosts that were refused, a process left running.
  std::vector<std::string> notes;
};

/// Runs the command against a loopback receiver and the mocks, and then ends its process group.
/// Throws std::runtime_error if it cannot start, and Interrupted after a signal.
CommandOutcome trace_command(const TracedCommand& command, MockScript mocks);

}  // namespace conform::check
