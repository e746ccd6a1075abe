#pragma once

#include <string>

#include "adapter/protocol/json.hpp"
#include "adapter/reference/runtime/scheduler.hpp"

namespace conform::reference {

/// The PromptResult of a Prompt (prompt-management §6). `variables` and `placeholders` may be null.
/// Throws `prompt_render_error`.
Json render_prompt(const Json& prompt, const Json& variables, const Json& placeholders,
                   Timestamp now);

/// A PromptGroup of PromptResults (§10). Throws `prompt_group_invalid`.
Json group_prompts(const std::string& group_name, Json members);

}  // namespace conform::reference
