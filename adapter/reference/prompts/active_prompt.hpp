#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "adapter/reference/runtime/context.hpp"

namespace conform::reference {

/// Makes a PromptResult, and a PromptGroup unless that is null, the active ones of `context`.
void activate_prompt(Context& context, const Json& rendered, const Json& group);

/// The messages of the active prompt. Throws `PlanError` if there is none.
const Json& active_prompt_messages(const Context& context);

/// Their text, a line apart, for a call that takes a string.
std::string active_prompt_text(const Context& context);

/// Sets a provider event's `active_prompt` and `active_prompt_group` (graph-engine §6), and in its
/// detail the prompt's `langfuse_prompt` entity. Each is null when there is none.
void add_active_prompt(const Context& context, TypedEvent& event);

/// An LLM event's `token_budget`: `{input_max_tokens, total_max_tokens}`, or null.
Json active_token_budget(const Context& context);

/// A call's tokens against one bound of its budget.
struct BudgetUse {
  std::string kind;  ///< `input` or `total`.
  std::int64_t used = 0;
  std::int64_t limit = 0;

  [[nodiscard]] bool exceeded() const { return used > limit; }
};

/// One entry for each bound that an LLM event's `token_budget` declares and its `usage` lets us
/// evaluate (observability §5.5.15). Either may be null.
std::vector<BudgetUse> evaluate_token_budget(const Json& token_budget, const Json& usage);

/// `token budget exceeded: input 20 > 10`, naming each bound that was crossed; empty if none was.
std::string describe_excess(const std::vector<BudgetUse>& uses);

}  // namespace conform::reference
