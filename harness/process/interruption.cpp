#include "harness/process/interruption.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace conform {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

/// The pipe through which the signal handler wakes every thread that waits. Nobody drains it.
const std::array<int, 2>& wake_pipe() {
  static const std::array<int, 2> ends = [] {
    std::array<int, 2> made{};
    if (pipe2(made.data(), O_CLOEXEC | O_NONBLOCK) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    }
    return made;
  }();
  return ends;
}

void note_signal(int signal) {
  // `timeout` and some CI systems send each signal twice, to the process and to its group.
  constexpr std::time_t patience_seconds = 2;
  static constinit std::atomic<std::time_t> first_signal = 0;
  std::time_t earlier = 0;
  const std::time_t now = std::time(nullptr);
  if (!first_signal.compare_exchange_strong(earlier, now) && now - earlier > patience_seconds) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  const int saved = errno;
  [[maybe_unused]] const auto written = write(wake_pipe()[1], "!", 1);
  errno = saved;
}

void handle_stop_signals(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  for (const int signal : stop_signals) {
    struct sigaction before{};
    sigaction(signal, nullptr, &before);
    // `nohup` asks for SIGHUP to be ignored.
    if (signal != SIGHUP || before.sa_handler != SIG_IGN) {
      sigaction(signal, &action, nullptr);
    }
  }
}

}  // namespace

InterruptionGuard::InterruptionGuard() {
  wake_pipe();  // Made here, because a signal handler must not initialise a static.
  handle_stop_signals(note_signal);
}

InterruptionGuard::~InterruptionGuard() {
  handle_stop_signals(SIG_DFL);
}

bool interrupted() {
  pollfd wake{.fd = interruption_descriptor(), .events = POLLIN, .revents = 0};
  return poll(&wake, 1, 0) > 0;
}

int interruption_descriptor() {
  return wake_pipe()[0];
}

}  // namespace conform
