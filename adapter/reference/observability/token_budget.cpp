#include "adapter/reference/observability/token_budget.hpp"

namespace conform::observability {

std::vector<BudgetUse> evaluate_budget(const Json& fields) {
  const Json& budget = member(fields, "token_budget");
  const Json& usage = member(fields, "usage");
  const Json& input = member(usage, "prompt_tokens");
  const Json& output = member(usage, "completion_tokens");
  Json total = member(usage, "total_tokens");
  if (total.is_null() && input.is_number() && output.is_number()) {
    total = input.get<std::int64_t>() + output.get<std::int64_t>();
  }

  std::vector<BudgetUse> uses;
  const auto evaluate = [&](std::string_view kind, const Json& limit, const Json& used) {
    if (limit.is_number() && used.is_number()) {
      uses.push_back({kind, limit.get<std::int64_t>(), used.get<std::int64_t>()});
    }
  };
  evaluate("input", member(budget, "input_max_tokens"), input);
  evaluate("total", member(budget, "total_max_tokens"), total);
  return uses;
}

}  // namespace conform::observability
