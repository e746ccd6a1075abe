#pragma once

#include <span>
#include <string>

#include "reports/explanation.hpp"

namespace conform::reports {

/// The causes of failure, and then the summary; with `everything`, each case in full. Several runs
/// are shown as a matrix instead.
Lines terminal_report(std::span<const RunResults> runs, Detail detail);

/// The cases that changed between two runs, and why each regression fails.
Lines difference_report(std::span<const RunResults> runs, Detail detail);

/// Whether to colour what goes to a descriptor: on a terminal, or under FORCE_COLOR, but never
/// under NO_COLOR.
bool wants_colour(int descriptor);

std::string terminal_text(const Lines& lines, bool colour);

}  // namespace conform::reports
