#include "adapter/reference/prompts/active_prompt.hpp"

#include <format>

namespace conform::reference {
namespace {

const Json& active_result(const Context& context) {
  return member(context.ambient, "prompt");
}

}  // namespace

void activate_prompt(Context& context, const Json& rendered, const Json& group) {
  context.ambient["prompt"] = rendered;
  context.ambient["prompt_group_name"] = member(group, "group_name");
}

const Json& active_prompt_messages(const Context& context) {
  if (active_result(context).is_null()) {
    throw PlanError("a provider step has no input of its own, and no prompt is active");
  }
  return active_result(context).at("messages");
}

std::string active_prompt_text(const Context& context) {
  std::string text;
  const auto append = [&](const Json& part) {
    if (part.is_string()) {
      text += (text.empty() ? "" : "\n") + part.get<std::string>();
    }
  };
  for (const Json& message : active_prompt_messages(context)) {
    const Json& content = member(message, "content");
    append(content);
    for (const Json& block : content) {
      append(member(block, "text"));
    }
  }
  return text;
}

void add_active_prompt(const Context& context, TypedEvent& event) {
  const Json& rendered = active_result(context);
  Json identity;
  if (!rendered.is_null()) {
    for (const char* key : {"name", "version", "label", "template_hash", "rendered_hash"}) {
      identity[key] = rendered.at(key);
    }
  }
  const Json& group_name = member(context.ambient, "prompt_group_name");
  event.fields["active_prompt"] = identity;
  event.fields["active_prompt_group"] =
      group_name.is_null() ? Json() : Json::object({{"group_name", group_name}});
  event.detail["langfuse_prompt"] =
      member(member(rendered, "observability_entities"), "langfuse_prompt");
}

Json active_token_budget(const Context& context) {
  return member(active_result(context), "token_budget");
}

std::vector<BudgetUse> evaluate_token_budget(const Json& token_budget, const Json& usage) {
  const Json& input = member(usage, "prompt_tokens");
  const Json& output = member(usage, "completion_tokens");
  Json total = member(usage, "total_tokens");
  if (total.is_null() && input.is_number() && output.is_number()) {
    total = input.get<std::uint64_t>() + output.get<std::uint64_t>();
  }
  std::vector<BudgetUse> uses;
  const auto evaluate = [&](const std::string& kind, const Json& used) {
    const Json& limit = member(token_budget, kind + "_max_tokens");
    if (used.is_number() && limit.is_number()) {
      uses.push_back({kind, used.get<std::int64_t>(), limit.get<std::int64_t>()});
    }
  };
  evaluate("input", input);
  evaluate("total", total);
  return uses;
}

std::string describe_excess(const std::vector<BudgetUse>& uses) {
  std::string text;
  for (const BudgetUse& use : uses) {
    if (use.exceeded()) {
      text += std::format("{}{} {} > {}", text.empty() ? "token budget exceeded: " : "; ", use.kind,
                          use.used, use.limit);
    }
  }
  return text;
}

}  // namespace conform::reference
