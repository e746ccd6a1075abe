#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include "harness/process/descriptor.hpp"

namespace conform {

using Clock = std::chrono::steady_clock;

/// A child in a process group of its own, which answers each line on its standard input with a line
/// on its standard output. Destroying it kills the whole group.
class LineProcess {
 public:
  enum class Ending { line, exited, timed_out, too_long, interrupted };

  struct Answer {
    Ending ending = Ending::line;
    /// The line, or as much of it as had arrived.
    std::string text;
  };

  /// Throws std::system_error if the program cannot be started.
  explicit LineProcess(std::vector<std::string> arguments);
  ~LineProcess();
  LineProcess(const LineProcess&) = delete;
  LineProcess& operator=(const LineProcess&) = delete;

  /// Sends one line and waits for one that is not blank and has at most `limit` bytes.
  Answer exchange(std::string line, Clock::time_point deadline, std::size_t limit);

  /// What the child has printed that no exchange asked for.
  std::string take_stray_output();

  /// Its standard error since the last call. Of a long text only the end is kept.
  std::string take_standard_error();

  bool has_exited() const;

  /// Closes the child's input, allows it `grace` to leave by itself, and kills the group.
  /// Returns how it ended, as in "exited with status 3".
  std::string stop(std::chrono::milliseconds grace);

 private:
  void read_standard_error();

  pid_t id_ = 0;
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  /// Readable once the child has exited, even while a process that it started holds the pipes.
  Descriptor exit_notice_;
  std::string unread_;
  std::string standard_error_;
  std::size_t standard_error_dropped_ = 0;
};

}  // namespace conform
