#include "harness/process/child.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <format>
#include <system_error>
#include <utility>

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/process/interruption.hpp"

namespace conform {
namespace {

/// pidfd_open, which has this number on every Linux architecture but which older headers lack.
constexpr long open_process_descriptor = 434;

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

pid_t spawn_in_own_group(std::vector<std::string> arguments, const Variables& environment,
                         const std::array<int, 3>& streams) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : environment) {
    entries.push_back(name + "=" + value);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (std::size_t stream = 0; stream < streams.size(); ++stream) {
    posix_spawn_file_actions_adddup2(&actions, streams.at(stream), static_cast<int>(stream));
  }
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  pid_t id = 0;
  const int failure = posix_spawnp(&id, arguments.front().c_str(), &actions, &attributes,
                                   pointers_to(arguments).data(), pointers_to(entries).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw std::system_error(failure, std::generic_category(), arguments.front());
  }
  return id;
}

/// Whether any such child has yet to be reaped. Until then, no other process can get its ids.
bool has_children(idtype_t kind, pid_t id) {
  siginfo_t state{};
  return waitid(kind, static_cast<id_t>(id), &state, WEXITED | WNOHANG | WNOWAIT) == 0;
}

Clock::time_point seconds_from_now(double seconds) {
  const std::chrono::duration<double> time(std::min(seconds, 1e9));
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(time);
}

}  // namespace

std::string Exit::text() const {
  if (signal != 0) {
    return std::format("was killed by signal {} ({})", signal, strsignal(signal));
  }
  // A shell reports a signal as 128 plus its number.
  if (const int shells = status - 128; shells > 0 && shells <= SIGSYS) {
    return std::format("exited with status {} (signal {}: {})", status, shells, strsignal(shells));
  }
  return std::format("exited with status {}", status);
}

Child::Child(std::vector<std::string> arguments, const Variables& environment,
             const std::array<int, 3>& streams, Orphans orphans)
    : adopts_(orphans == Orphans::adopted), has_siblings_(has_children(P_ALL, 0)) {
  // If it is ignored, as a parent may have left it, exit statuses are thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, adopts_ ? 1 : 0);
  id_ = spawn_in_own_group(std::move(arguments), environment, streams);
  exit_notice_ = Descriptor(static_cast<int>(syscall(open_process_descriptor, id_, 0)));
}

Child::~Child() {
  kill();
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

void Child::collect() {
  siginfo_t state{};
  do {
    state.si_pid = 0;
    // Without adoption, only an unreaped leader keeps the group's id ours.
    waitid(adopts_ ? P_ALL : P_PID, static_cast<id_t>(id_), &state,
           WEXITED | WNOHANG | (adopts_ ? 0 : WNOWAIT));
    if (state.si_pid == id_ && !exit_) {
      exit_ = state.si_code == CLD_EXITED ? Exit{.status = state.si_status}
                                          : Exit{.signal = state.si_status};
      exit_notice_ = Descriptor();
    }
  } while (adopts_ && state.si_pid != 0);
}

bool Child::has_exited() {
  collect();
  return exit_.has_value();
}

bool Child::all_have_exited() {
  return has_exited() && !has_children(has_siblings_ ? P_PGID : P_ALL, id_);
}

void Child::wait_for_event(std::span<pollfd> watched, Clock::time_point deadline) {
  // No descriptor tells of an orphan's end.
  const std::chrono::milliseconds longest(adopts_ || !exit_notice_.is_open() ? 10 : 3'600'000);
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  std::vector<pollfd> all(watched.begin(), watched.end());
  all.push_back({.fd = exit_notice_.number(), .events = POLLIN, .revents = 0});
  poll(all.data(), all.size(), static_cast<int>(std::clamp(left, {}, longest).count()));
  std::copy_n(all.begin(), watched.size(), watched.begin());
}

bool Child::wait_until(bool (Child::*condition)(), double seconds) {
  const Clock::time_point deadline = seconds_from_now(seconds);
  std::array stop_request{pollfd{.fd = interruption_descriptor(), .events = POLLIN, .revents = 0}};
  while (!(this->*condition)()) {
    if (stop_request[0].revents != 0 || Clock::now() >= deadline) {
      return false;
    }
    wait_for_event(stop_request, deadline);
  }
  return true;
}

void Child::signal_group(int signal) const {
  if (has_children(P_PGID, id_)) {
    ::kill(-id_, signal);
  }
}

Exit Child::terminate(double grace_seconds) {
  const Clock::time_point deadline = seconds_from_now(grace_seconds);
  signal_group(SIGTERM);
  while ((!has_exited() || has_children(P_PGID, id_)) && Clock::now() < deadline) {
    wait_for_event({}, deadline);
  }
  return kill();
}

Exit Child::kill() {
  if (!std::exchange(killed_, true)) {
    signal_group(SIGKILL);
    if (!has_exited()) {
      ::kill(id_, SIGKILL);  // It may have moved to another group.
    }
    while (!has_exited()) {
      wait_for_event({}, Clock::time_point::max());
    }
    if (!adopts_) {
      waitpid(id_, nullptr, WNOHANG);
    }
  }
  return exit_.value_or(Exit{});
}

}  // namespace conform
