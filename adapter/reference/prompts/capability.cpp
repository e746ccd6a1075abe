#include "adapter/reference/capability.hpp"

#include "adapter/reference/prompts/active_prompt.hpp"
#include "adapter/reference/prompts/backend.hpp"
#include "adapter/reference/prompts/render.hpp"
#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {
namespace {

using PromptBackends = std::map<std::string, PromptBackend>;

PromptBackend& backend_named(const Json& name, const Context& context) {
  return context.engine->find<PromptBackends>()->at(name.get<std::string>());
}

template <class T>
std::optional<T> optional_member(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

PromptQuery query_of(const Json& step) {
  return {.name = text_member(step, "name"),
          .label = optional_member<std::string>(step, "label"),
          .cache_ttl_seconds = optional_member<std::int64_t>(step, "cache_ttl_seconds")};
}

/// Fills in the label and the cache TTL that the caller left to the manager (§6 and §7).
PromptQuery with_defaults(PromptQuery query, const Json& manager) {
  const auto default_ttl = optional_member<std::int64_t>(manager, "default_cache_ttl_seconds");
  check_cache_ttl(default_ttl);
  if (!query.cache_ttl_seconds) {
    query.cache_ttl_seconds = default_ttl;
  }
  if (!query.label) {
    const Json& labels = member(manager, "labels");
    query.label =
        text_member(labels, query.name, text_member(labels, "default", default_prompt_label));
  }
  return query;
}

/// Asks the manager's backends in order, and passes over only those that are unavailable (§9).
Json fetch_through_manager(const Json& step, const Context& context) {
  const Json& manager =
      context.engine->plan().at("prompt_managers").at(text_member(step, "manager"));
  const PromptQuery query = with_defaults(query_of(step), manager);
  ErrorPtr outage;
  for (const Json& name : manager.at("backends")) {
    try {
      return backend_named(name, context).fetch(query, context);
    } catch (const Error& error) {
      if (error.category != "prompt_store_unavailable") {
        throw;
      }
      outage = std::make_shared<const Error>(error);
    }
  }
  throw Error("PromptStoreUnavailable", "prompt_store_unavailable",
              "no prompt backend can be reached", {{"name", query.name}, {"label", *query.label}},
              outage);
}

const Json& bound_record(const Json& variable, const Context& context) {
  const Json& record = member(context.locals, variable.get<std::string>());
  if (record.is_null()) {
    throw Error("LookupError", "", "no earlier step gave a value to " + json_text(variable));
  }
  return record;
}

Json rendered_by(const Json& step, const Json& prompt, const Context& context) {
  return render_prompt(prompt, member(step, "variables"), member(step, "placeholders"),
                       context.scheduler().timestamp());
}

Task<Json> fetch_prompt_step(const Json& step, Context& context) {
  if (step.contains("backend")) {
    co_return backend_named(step.at("backend"), context).fetch(query_of(step), context);
  }
  co_return fetch_through_manager(step, context);
}

Task<Json> render_prompt_step(const Json& step, Context& context) {
  co_return rendered_by(step, bound_record(step.at("prompt"), context), context);
}

Task<Json> get_prompt_step(const Json& step, Context& context) {
  co_return rendered_by(step, fetch_through_manager(step, context), context);
}

Task<Json> group_prompts_step(const Json& step, Context& context) {
  Json members = Json::array();
  for (const Json& variable : step.at("members")) {
    members.push_back(bound_record(variable, context));
  }
  co_return group_prompts(text_member(step, "group_name"), std::move(members));
}

Task<Json> use_prompt_step(const Json& step, Context& context) {
  activate_prompt(context, bound_record(step.at("prompt"), context),
                  step.contains("group") ? bound_record(step.at("group"), context) : Json());
  co_return nullptr;
}

Task<Json> advance_clock_step(const Json& step, Context& context) {
  backend_named(step.at("backend"), context).advance_clock(step.at("seconds").get<std::int64_t>());
  co_return nullptr;
}

void install_prompts(Engine& engine) {
  auto& backends = engine.provide<PromptBackends>();
  for (const auto& [name, spec] : member(engine.plan(), "prompt_backends").items()) {
    backends.try_emplace(name, name, spec);
  }
  engine.extensions().steps.insert({{"fetch_prompt", fetch_prompt_step},
                                    {"render_prompt", render_prompt_step},
                                    {"get_prompt", get_prompt_step},
                                    {"group_prompts", group_prompts_step},
                                    {"use_prompt", use_prompt_step},
                                    {"advance_clock", advance_clock_step}});
}

}  // namespace

Capability prompts_capability() {
  return {.features = {"prompts", "prompts.chat", "prompts.cache_ttl", "prompts.default_cache_ttl",
                       "prompts.token_budget"},
          .declared = {},
          .install = install_prompts};
}

}  // namespace conform::reference
