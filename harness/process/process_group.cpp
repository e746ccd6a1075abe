#include "harness/process/process_group.hpp"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace conform {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) {
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

std::vector<std::string> inherited_environment() {
  static const std::vector<std::string> inherited = [] {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
      entries.emplace_back(*entry);
    }
    return entries;
  }();
  return inherited;
}

void hide_home_folder() {
  inherited_environment();
  setenv("HOME", "/dev/null", 1);
}

pid_t spawn_in_own_group(std::vector<std::string> arguments, std::vector<std::string> environment,
                         const std::array<int, 3>& streams) {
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
                                   pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw std::system_error(failure, std::generic_category(), arguments.front());
  }
  return id;
}

bool leader_has_exited(pid_t leader) {
  siginfo_t state{};
  return waitid(P_PID, static_cast<id_t>(leader), &state, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         state.si_pid != 0;
}

int kill_group(pid_t leader) {
  kill(-leader, SIGKILL);
  kill(leader, SIGKILL);  // It may have moved to another group.
  int status = 0;
  while (waitpid(leader, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace conform
