#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <poll.h>
#include <sys/types.h>

#include "harness/process/descriptor.hpp"
#include "harness/process/environment.hpp"

namespace conform {

using Clock = std::chrono::steady_clock;

/// How a process ended: with a status, or by a signal.
struct Exit {
  int status = 0;
  int signal = 0;

  [[nodiscard]] bool succeeded() const { return status == 0 && signal == 0; }
  /// As in "exited with status 3".
  [[nodiscard]] std::string text() const;
};

/// A program that leads a process group of its own. Destroying it kills the group.
class Child {
 public:
  /// What becomes of a descendant whose parent ends. To adopt is the only way to wait for one, and
  /// it needs this child to be the only one that is started or waited for meanwhile.
  enum class Orphans { ignored, adopted };

  /// `streams` become its standard input, output and error. Throws std::system_error.
  Child(std::vector<std::string> arguments, const Variables& environment,
        const std::array<int, 3>& streams, Orphans orphans = Orphans::ignored);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  bool has_exited();
  /// Whether its adopted descendants have too, in its group or outside.
  bool all_have_exited();

  /// Waits for one of those two, and says whether it came in time and before an interruption.
  bool wait_until(bool (Child::*condition)(), double seconds);
  /// `poll`, which also returns when the child may have exited.
  void wait_for_event(std::span<pollfd> watched, Clock::time_point deadline);

  /// Sends the group SIGTERM, and kills what is left of it after `grace_seconds`.
  Exit terminate(double grace_seconds);
  Exit kill();

 private:
  /// Notes the child's exit if it has come, and reaps the orphans that have ended.
  void collect();
  void signal_group(int signal) const;

  pid_t id_ = 0;
  bool adopts_;
  /// Whether this process was started with children, as by `> >(tee log)`.
  bool has_siblings_;
  /// Readable once the child has exited. Linux before 5.3 has none.
  Descriptor exit_notice_;
  std::optional<Exit> exit_;
  bool killed_ = false;
};

}  // namespace conform
