#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/results/results.hpp"
#include "reports/line.hpp"

namespace conform::reports {

enum class Detail : std::uint8_t { one_screen, everything };

/// Why a case got its verdict, and how to rerun it. Every report in text shows these lines.
Lines explain(const CaseResult& result, Detail detail);

/// The same in one line, which is not yet `printable`. Empty for a pass.
std::string gist(const CaseResult& result);

/// The fixture's line that most needs attention.
int line_at_fault(const CaseResult& result);

/// The verdict in capitals, and whether the case is flaky.
std::string verdict_label(const CaseResult& result);

/// "The gate passes", or that it fails and on how many cases.
std::string gate_sentence(const RunResults& results);

/// How many assertions were checked, and how many claims of each kind. Empty if there was none.
std::string assertion_sentence(const RunResults& results);

}  // namespace conform::reports
