#include "adapter/reference/prompts/backend.hpp"

#include <format>

#include "adapter/reference/runtime/formats.hpp"
#include "adapter/reference/runtime/steps.hpp"

namespace conform::reference {
namespace {

/// The bounds of a sourced configuration, or null if it has none that can be used. A budget is
/// advisory, so nothing in it is an error (§5).
Json parse_token_budget(const Json& sourced) {
  Json budget;
  bool bounded = false;
  for (const char* key : {"input_max_tokens", "total_max_tokens"}) {
    const Json& bound = member(sourced, key);
    const bool usable = bound.is_number_integer() && bound >= 0;
    budget[key] = usable ? bound : Json();
    bounded = bounded || usable;
  }
  return bounded ? budget : Json();
}

}  // namespace

void check_cache_ttl(std::optional<std::int64_t> seconds) {
  if (seconds && *seconds < 0) {
    throw Error("ValueError", "", std::format("a cache TTL of {} seconds is negative", *seconds));
  }
}

Json PromptBackend::fetch(const PromptQuery& query, const Context& context) {
  check_cache_ttl(query.cache_ttl_seconds);
  probe(context, "prompt_fetch", name_);
  const std::string label = query.label.value_or(default_prompt_label);
  if (const auto cached = cache_.find({query.name, label}); cached != cache_.end()) {
    const double age = clock_seconds_ - cached->second.stored_at;
    if (!query.cache_ttl_seconds || age < static_cast<double>(*query.cache_ttl_seconds)) {
      return cached->second.prompt;
    }
  }
  Json prompt = read_source(query.name, label, context);
  if (member(spec_, "caching") == true) {
    cache_[{query.name, label}] = {prompt, clock_seconds_};
  }
  return prompt;
}

Json PromptBackend::read_source(const std::string& name, const std::string& label,
                                const Context& context) const {
  probe(context, "prompt_source_read", name_);
  const Json sought = {{"name", name}, {"label", label}};
  if (member(spec_, "unavailable") == true) {
    throw Error("PromptStoreUnavailable", "prompt_store_unavailable",
                std::format("the prompt backend {} cannot be reached", name_), sought);
  }
  for (const Json& stored : spec_.at("prompts")) {
    if (stored.at("name") == name && stored.at("label") == label) {
      Json prompt = {{"$record", "Prompt"}};
      prompt.update(stored);
      prompt["token_budget"] = parse_token_budget(member(stored, "token_budget"));
      prompt["fetched_at"] = rfc3339(context.scheduler().timestamp());
      return prompt;
    }
  }
  throw Error("PromptNotFound", "prompt_not_found",
              std::format("the backend {} has no prompt {} labelled {}", name_, name, label),
              sought);
}

}  // namespace conform::reference
