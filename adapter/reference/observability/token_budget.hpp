#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "adapter/protocol/json.hpp"

namespace conform::observability {

/// One bound of a prompt's token budget, beside what a call used (observability §5.5.15).
struct BudgetUse {
  bool exceeded() const { return used > limit; }

  std::string_view kind;  ///< `input` or `total`.
  std::int64_t limit = 0;
  std::int64_t used = 0;
};

/// Evaluates the `token_budget` of an LLM event's fields against their `usage`. A bound is left out
/// unless it is declared and its counter was reported.
std::vector<BudgetUse> evaluate_budget(const Json& fields);

}  // namespace conform::observability
