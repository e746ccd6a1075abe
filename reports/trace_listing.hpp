#pragma once

#include "harness/results/results.hpp"
#include "reports/line.hpp"

namespace conform::reports {

/// The case's spans and observations as trees, trace by trace, with durations, statuses, models and
/// tokens, and with their attributes and events if those are wanted.
Lines trace_listing(const CaseResult& result, bool with_attributes);

}  // namespace conform::reports
