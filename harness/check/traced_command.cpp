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

/// Time for a command that is asked to stop to clean up.
constexpr double grace_seconds = 2;
/// Time for what a command leaves running to export. The SDKs send what they hold every 5 s.
constexpr double export_seconds = 7;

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
  Reach reach{.hosts = command.allowed_hosts};
  if (mocks.empty()) {
    reach.route = command.real_llm ? LlmRoute::inherited : LlmRoute::this_machine;
    mocks.push_back({.name = "llm", .improvises = Improvises::everything});
  }
  const Variables& inherited = inherited_environment();
  const InterruptionGuard guard;
  Loopback loopback(Proxy(allowed_hosts(inherited, reach), inherited));
  Session session(loopback, std::move(mocks));
  Variables environment = command_environment(inherited, session.url(), reach);
  fit_protocol(environment, inherited, command.words);
  Child child =
      start_command(command, with_dotenv_keys(environment, inherited, session.url(), reach));
  const bool exited = child.wait_until(&Child::has_exited, command.timeout_seconds);
  const bool all_exited = exited && child.wait_until(&Child::all_have_exited, export_seconds);
  const Exit exit = child.terminate(grace_seconds);
  if (interrupted()) {
    throw Interrupted{};
  }
  Capture captured = session.finish();
  CommandOutcome outcome{.traffic = std::move(captured.actions.front()),
                         .timed_out = !exited,
                         .unread = std::move(captured.errors),
                         .notes = loopback.refusals()};
  if (!exited) {
    outcome.failure =
        std::format("did not end within {} s; --timeout gives it longer", command.timeout_seconds);
  } else if (!exit.succeeded()) {
    outcome.failure = exit.text();
  }
  if (exited && !all_exited) {
    outcome.notes.push_back(std::format(
        "The command left a process running. What that had not exported {} s later is not judged; "
        "let the command wait for it.",
        export_seconds));
  }
  if (captured.actions.size() > 1) {
    outcome.unread.emplace_back("the command posted to /next-action, which is only for adapters");
  }
  // An SDK drops records only from a full queue, all of which then arrives.
  if (const std::size_t queue = log_queue_size(inherited); outcome.traffic.logs.size() >= queue) {
    outcome.unread.push_back(
        std::format("{} log records arrived, so the SDK's queue of {} may have dropped others; set "
                    "OTEL_BLRP_MAX_QUEUE_SIZE higher",
                    outcome.traffic.logs.size(), queue));
  }
  return outcome;
}

}  // namespace conform::check
