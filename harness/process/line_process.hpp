#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "harness/process/child.hpp"
#include "harness/process/descriptor.hpp"

namespace conform {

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
  LineProcess(std::vector<std::string> arguments, const Variables& environment);

  /// Sends one line and waits for one that is not blank and has at most `limit` bytes.
  Answer exchange(std::string line, Clock::time_point deadline, std::size_t limit);

  /// What the child has printed that no exchange asked for.
  std::string take_stray_output();

  /// Its standard error since the last call. Of a long text only the end is kept.
  std::string take_standard_error();

  bool has_exited() { return child_->has_exited(); }

  /// Closes the child's input, allows it `grace` to leave by itself, and kills the group.
  /// Returns how it ended, as in "exited with status 3". Call it once.
  std::string stop(std::chrono::milliseconds grace);

 private:
  void read_standard_error();

  std::optional<Child> child_;
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  std::string unread_;
  std::string standard_error_;
  std::size_t standard_error_dropped_ = 0;
};

}  // namespace conform
