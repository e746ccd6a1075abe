#include "harness/check/traced_command.hpp"

#include <format>
#include <stdexcept>
#include <system_error>

#include <fcntl.h>

#include "harness/loopback/loopback.hpp"
#include "harness/process/child.hpp"
#include "harness/process/command_environment.hpp"
#include "harness/process/descriptor.hpp"
#include "harness/process/interruption.hpp"

namespace conform::check {
namespace {

/// Time for a command that is asked to stop to clean up, and for one's children to follow it.
constexpr double grace_seconds = 2;

Child start_command(const TracedCommand& command, const Variables& environment) {
  // Outside the terminal's foreground group, reading from it would stop the command.
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const int input = isatty(STDIN_FILENO) == 1 ? nothing.number() : STDIN_FILENO;
  const int output = command.output_to_errors ? STDERR_FILENO : STDOUT_FILENO;
  try {
    return {command.words, environment, {input, output, STDERR_FILENO}, Child::Orphans::adopted};
  } catch (const std::system_error& error) {
    throw std::runtime_error(std::format("cannot start {}", error.what()));
  }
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
  Child child =
      start_command(command, loopback_environment(inherited_environment(), session.url(), route));
  const bool exited = child.wait_until(&Child::has_exited, command.timeout_seconds);
  // A forked worker may still be flushing its spans.
  const bool all_exited = exited && child.wait_until(&Child::all_have_exited, grace_seconds);
  const Exit exit = child.terminate(grace_seconds);
  if (interrupted()) {
    throw Interrupted{};
  }
  Capture captured = session.finish();
  return {.traffic = std::move(captured.actions.front()),
          .failure = exited ? (exit.succeeded() ? "" : exit.text())
                            : std::format("did not end within {} s; --timeout gives it longer",
                                          command.timeout_seconds),
          .timed_out = !exited,
          .left_running = exited && !all_exited,
          .unread = std::move(captured.errors)};
}

}  // namespace conform::check
