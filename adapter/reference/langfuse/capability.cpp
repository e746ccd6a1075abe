#include "adapter/reference/capability.hpp"

#include "adapter/reference/langfuse/observer.hpp"
#include "adapter/reference/observability/lineage_tree.hpp"
#include "adapter/reference/observability/telemetry.hpp"
#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {
namespace {

constexpr const char* detection_capability = "langfuse_bound_provider_detection";

/// Constructs the client as the plan's `client` says, in the caller's place where that comes first.
LangfuseClient& construct_client(Engine& engine, const Json& client) {
  auto& credential = engine.provide<LangfuseCredential>();
  const bool supplied_on_global =
      member(client, "mode") == "supplied" && member(client, "provider") != "isolated";
  if (supplied_on_global || member(client, "preexisting_same_key_client") == true) {
    credential.construct(
        {.shared = true, .tracer = engine.find<observability::Telemetry>()->global_tracer()});
  }
  return credential.construct({.shared = false});
}

/// Keeps the payloads of a client that the engine constructed from reaching the application's
/// exporters, unless the caller accepts that (observability §6).
void guard_isolation(Engine& engine, const LangfuseClient& client, const Json& ownership,
                     LangfusePrivacy& privacy) {
  const auto warn = [&](const std::string& name, const std::string& message) {
    engine.find<observability::Telemetry>()->emit(
        {.level = "WARNING", .body = message, .event_name = "openarmature.langfuse." + name},
        std::nullopt, engine.scheduler().timestamp());
  };
  if (member(ownership, "accept_shared_provider") == true) {
    warn("shared_provider_accepted", "Langfuse payloads may reach a shared tracer provider");
  } else if (!privacy.has_live_channel()) {
    return;
  } else if (engine.options().withheld.contains(detection_capability) ||
             member(ownership, "unknown_binding") == true) {
    privacy.suppress();
    warn("payload_suppressed",
         "Langfuse payloads are withheld, because the client's tracer provider is not known");
  } else if (client.binding().shared) {
    throw Error("LangfuseProviderIsolationUnavailable", "langfuse_provider_isolation_unavailable",
                "a client for this credential is already bound to a shared tracer provider");
  }
}

void attach_langfuse_observer(Engine& engine, const Json& section) {
  const Json& ownership = member(section, "client");
  LangfuseClient& client = construct_client(engine, ownership);
  LangfusePrivacy privacy(section);
  if (member(ownership, "mode") == "credentials") {
    guard_isolation(engine, client, ownership, privacy);
  }
  auto observer = std::make_shared<LangfuseObserver>(client, engine.scheduler(), std::move(privacy),
                                                     member(section, "disable_llm_spans") != true);
  engine.extensions().observers.push_back(std::make_shared<observability::LineageTree>(
      std::move(observer), observability::Detached::of(section), engine.options()));
  engine.extensions().after_action.emplace_back(
      [&client](Json& result) { result["langfuse"] = client.take_changes(); });
}

void install_langfuse(Engine& engine) {
  const Json& section = member(engine.plan(), "langfuse");
  if (section.is_null()) {
    return;
  }
  try {
    attach_langfuse_observer(engine, section);
  } catch (const Error& error) {
    engine.extensions().before_invocation.emplace_back([error](const Context& context) {
      context.result()["raised_at"] = "registration";
      throw error;
    });
  }
}

}  // namespace

Capability langfuse_capability() {
  return {.features = {"langfuse", "langfuse.client", "langfuse.in_memory", "langfuse.label",
                       "langfuse.unknown_binding"},
          .declared = {{detection_capability, true}, {"langfuse_token_budget_warning_level", true}},
          .install = install_langfuse};
}

}  // namespace conform::reference
