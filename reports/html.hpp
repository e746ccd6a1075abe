#pragma once

#include <span>
#include <string>

#include "harness/results/results.hpp"

namespace conform::reports {

/// One page that needs no network: the files in `assets/`, with the JSON report of each run and the
/// matrix that pairs their cases. The page's script sets only text from them, never markup.
std::string html_report(std::span<const RunResults> runs);

}  // namespace conform::reports
