#pragma once

#include <string>

#include "harness/results/causes.hpp"
#include "reports/explanation.hpp"
#include "reports/table.hpp"

namespace conform::reports {

/// What the cases have in common, in one line, which is not yet `printable`.
std::string title_of(const SharedCause& cause);

/// The cases after the first, by name, in at most `room` lines.
Lines other_cases(const SharedCause& cause, std::size_t room);

/// A row for each cause, with its count and its first case.
Table cause_table(std::span<const SharedCause> causes);

/// A row for each section of the spec that a case cites, with the counts of their verdicts.
Table section_table(const RunResults& results);

}  // namespace conform::reports
