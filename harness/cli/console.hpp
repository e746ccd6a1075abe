#pragma once

#include <chrono>
#include <cstddef>
#include <string_view>

#include "harness/results/results.hpp"
#include "reports/line.hpp"

namespace conform::cli {

/// Prints to standard output, in colour where that is wanted. Under GitHub Actions nothing in the
/// lines can act as a workflow command.
void print(const reports::Lines& lines);

inline void print_text(std::string_view text) {
  print({{reports::Tone::plain, text}});
}

/// Prints `conform: <message>` to standard error, with the same care.
void complain(std::string_view message);

bool under_github_actions();

/// A line on standard error that is redrawn as cases finish, and erased at the end. It draws
/// nothing unless that is a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  /// Not for two threads at once.
  void show(const VerdictCounts& finished, std::size_t found);

 private:
  bool on_terminal_;
  std::chrono::steady_clock::time_point next_drawing_;
};

}  // namespace conform::cli
