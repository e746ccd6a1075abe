#pragma once

#include <span>
#include <string>

#include "harness/results/results.hpp"

namespace conform::reports {

/// GitHub's Markdown, within the size of a job summary. Several runs are shown as a matrix.
std::string markdown_report(std::span<const RunResults> runs);

}  // namespace conform::reports
