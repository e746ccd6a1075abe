#include "adapter/reference/capability.hpp"

#include "adapter/reference/llm/complete.hpp"
#include "adapter/reference/prompts/active_prompt.hpp"
#include "adapter/reference/provider/call.hpp"
#include "adapter/reference/runtime/engine.hpp"
#include "adapter/reference/runtime/steps.hpp"

namespace conform::reference {
namespace {

Task<Json> complete_step(const Json& step, Context& context) {
  const llm::Client client(provider::provider_of(step, context), context);
  Json arguments = step;
  if (step.contains("text")) {
    const Json message = {{"role", "user"}, {"content", evaluate(step["text"], context)}};
    arguments["messages"] = Json::array({message});
  } else if (!step.contains("messages")) {
    arguments["messages"] = active_prompt_messages(context);
  }
  const Json before = arguments;
  int backoffs = 0;
  const std::function<Duration()> backoff = [&backoffs, &step, &context] {
    if (step.at("retry").contains("probe_retries")) {
      probe(context, "on_retry", backoffs);
    }
    ++backoffs;
    return from_ms(step.at("retry").value("backoff_ms", 0.0));
  };
  const Caught<llm::Response> outcome =
      co_await caught(llm::complete(client, arguments, context, backoff));

  Json call = {{"messages_unchanged", member(before, "messages") == member(arguments, "messages")},
               {"config_unchanged", member(before, "config") == member(arguments, "config")},
               {"backoffs", backoffs}};
  if (outcome.value) {
    call["response"] = to_record(*outcome.value);
  }
  probe(context, "llm_call", std::move(call));
  if (!outcome.value) {
    throw Error(*outcome.error);
  }
  co_return outcome.value->message.plain_text();
}

Task<Json> ready_step(const Json& step, Context& context) {
  const llm::Client client(provider::provider_of(step, context), context);
  co_await client.ready(member(step, "probe") == "request");
  co_return nullptr;
}

void install_llm(Engine& engine) {
  engine.extensions().steps["complete"] = complete_step;
  engine.extensions().steps["ready"] = ready_step;
  if (const std::string loopback = text_member(engine.plan(), "loopback"); !loopback.empty()) {
    engine.extensions().between_actions.emplace_back([loopback] {
      if (!provider::send({.url = loopback + "/next-action"}).succeeded()) {
        throw PlanError("the loopback server did not answer POST /next-action");
      }
    });
  }
}

}  // namespace

Capability llm_capability() {
  return {.features = {"llm.openai", "llm.anthropic", "llm.gemini", "llm.atomic_stub", "llm.ready",
                       "llm.stream", "llm.text", "llm.retry", "llm.adaptive_retry",
                       "llm.structured_output", "caller_metadata_on_events", "ready.probe"},
          .declared = {{llm::strict_native_schema, true},
                       {llm::prompt_augmentation_fallback, true},
                       {llm::fallback_tool_coercion, true},
                       {"wrapper_lineage_reaches_dispatch_middleware", true}},
          .install = install_llm};
}

}  // namespace conform::reference
