#pragma once

#include <array>
#include <string>
#include <vector>

#include <sys/types.h>

namespace conform {

/// The variables that this process was started with, each as `NAME=value`.
std::vector<std::string> inherited_environment();

/// Changes HOME for this process, but not for those it starts. libjq reads `~/.jq` into every
/// query, where it could redefine what claims rely on. Call it before any thread starts.
void hide_home_folder();

/// Starts a program as the leader of a new process group, with these descriptors as its standard
/// input, output and error. Throws std::system_error.
pid_t spawn_in_own_group(std::vector<std::string> arguments, std::vector<std::string> environment,
                         const std::array<int, 3>& streams);

/// The leader's id stays taken until `kill_group`, so no signal can reach a group that is not ours.
bool leader_has_exited(pid_t leader);

/// Kills the whole group, and returns the leader's status as `waitpid` gives it. Call it once.
int kill_group(pid_t leader);

}  // namespace conform
