#include "harness/check/traced_command.hpp"

#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <format>
#include <fstream>
#include <sstream>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <sys/wait.h>

#include "harness/loopback/loopback.hpp"
#include "harness/process/command_environment.hpp"
#include "harness/process/descriptor.hpp"
#include "harness/process/interruption.hpp"
#include "harness/process/process_group.hpp"

namespace conform::check {
namespace {

/// Time for a command that is asked to stop to clean up, and for one's children to follow it.
constexpr double grace_seconds = 2;
constexpr std::chrono::milliseconds watch_interval{2};

/// Whether nothing in the leader's group runs. A signal could not tell, since zombies take one too.
bool group_has_exited(pid_t leader) {
  std::error_code no_listing;
  for (const auto& process : std::filesystem::directory_iterator("/proc", no_listing)) {
    std::string line;
    std::getline(std::ifstream(process.path() / "stat"), line);
    std::istringstream after_name(line.substr(line.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    pid_t group = 0;
    if (after_name >> state >> parent >> group && group == leader && state != 'Z') {
      return false;
    }
  }
  return leader_has_exited(leader);
}

/// Waits until the leader or its group `has_exited`, and says whether it did.
bool exits_within(bool (*has_exited)(pid_t), pid_t leader, double seconds, bool heeds_signals) {
  const auto began = std::chrono::steady_clock::now();
  while (!has_exited(leader)) {
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - began;
    if (waited.count() >= seconds || (heeds_signals && interrupted())) {
      return false;
    }
    std::this_thread::sleep_for(watch_interval);
  }
  return true;
}

pid_t start_command(const TracedCommand& command, std::vector<std::string> environment) {
  // Outside the terminal's foreground group, reading from it would stop the command.
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const int input = isatty(STDIN_FILENO) == 1 ? nothing.number() : STDIN_FILENO;
  const int output = command.output_to_errors ? STDERR_FILENO : STDOUT_FILENO;
  try {
    return spawn_in_own_group(command.words, std::move(environment),
                              {input, output, STDERR_FILENO});
  } catch (const std::system_error& error) {
    throw std::runtime_error(std::format("cannot start {}", error.what()));
  }
}

std::string failure_of(int status) {
  if (WIFSIGNALED(status)) {
    return std::format("was killed by signal {} ({})", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
  }
  return WEXITSTATUS(status) == 0 ? "" : std::format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace

CommandOutcome trace_command(const TracedCommand& command, MockScript mocks) {
  LlmRoute route = LlmRoute::mock;
  if (mocks.empty()) {
    route = command.real_llm ? LlmRoute::inherited : LlmRoute::this_machine;
    mocks.push_back({.name = "llm"});
  }
  const InterruptionGuard guard;
  Loopback loopback;
  Session session(loopback, std::move(mocks));
  const pid_t leader =
      start_command(command, loopback_environment(inherited_environment(), session.url(), route));
  const bool exited = exits_within(leader_has_exited, leader, command.timeout_seconds, true);
  // A forked worker may still be flushing its spans.
  const bool all_exited = exited && exits_within(group_has_exited, leader, grace_seconds, true);
  if (!all_exited) {
    kill(-leader, SIGTERM);
    exits_within(group_has_exited, leader, grace_seconds, false);
  }
  const int status = kill_group(leader);
  if (interrupted()) {
    throw Interrupted{};
  }
  Capture captured = session.finish();
  return {.traffic = std::move(captured.actions.front()),
          .failure = exited ? failure_of(status)
                            : std::format("did not end within {} s; --timeout gives it longer",
                                          command.timeout_seconds),
          .timed_out = !exited,
          .left_running = exited && !all_exited,
          .unread = std::move(captured.errors)};
}

}  // namespace conform::check
