#include "harness/cli/console.hpp"

#include <format>
#include <iostream>

#include <unistd.h>

#include "harness/base/text.hpp"
#include "reports/github.hpp"
#include "reports/terminal.hpp"

namespace conform::cli {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";
/// As often as an eye can follow.
constexpr std::chrono::milliseconds redraw_interval{80};

void write_lines(std::ostream& stream, int descriptor, const reports::Lines& lines) {
  const std::string text = reports::terminal_text(lines, reports::wants_colour(descriptor));
  stream << (under_github_actions() ? reports::without_workflow_commands(text) : text)
         << std::flush;
}

}  // namespace

void print(const reports::Lines& lines) {
  write_lines(std::cout, STDOUT_FILENO, lines);
}

void complain(std::string_view message) {
  reports::Lines lines;
  for (const std::string& line : split_lines(message)) {
    lines.emplace_back(reports::Tone::plain, (lines.empty() ? "conform: " : "  ") + line);
  }
  write_lines(std::cerr, STDERR_FILENO, lines);
}

bool under_github_actions() {
  return environment_variable("GITHUB_ACTIONS") == "true";
}

ProgressLine::ProgressLine()
    : on_terminal_(isatty(STDERR_FILENO) == 1 && environment_variable("TERM") != "dumb") {}

ProgressLine::~ProgressLine() {
  if (on_terminal_) {
    std::cerr << erase_line;
  }
}

void ProgressLine::show(const VerdictCounts& finished, std::size_t found) {
  const auto now = std::chrono::steady_clock::now();
  if (on_terminal_ && now >= next_drawing_) {
    next_drawing_ = now + redraw_interval;
    std::cerr << std::format("{}[{}/{}] {} failing", erase_line, finished.total(), found,
                             finished.failing());
  }
}

}  // namespace conform::cli
