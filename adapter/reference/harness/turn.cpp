#include "adapter/reference/harness/turn.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "adapter/reference/graph/invoke.hpp"

namespace conform::reference {
namespace {

constexpr std::array<std::string_view, 8> terminating_categories = {
    "session_load_failed",
    "session_save_failed",
    "session_state_migration_chain_ambiguous",
    "session_state_migration_missing",
    "session_state_migration_failed",
    "state_validation_error",
    "suspension_persistence_failed",
    "harness_session_id_unresolved",
};

Json invoke_request(const Json& arguments, const Json& plan) {
  Json request = {{"do", "invoke"},
                  {"graph", plan.at("harness").at("graph")},
                  {"state", arguments.value("initial_state", Json::object())}};
  for (const char* key : {"session_id", "signal_payload"}) {
    if (arguments.contains(key)) {
      request[key] = arguments[key];
    }
  }
  if (arguments.contains("resume_invocation")) {
    request["resume"] = arguments["resume_invocation"];
  }
  return request;
}

}  // namespace

Bucket bucket_of(const Error& error) {
  const Error& cause = error.derived();
  if (std::ranges::find(terminating_categories, cause.category) != terminating_categories.end()) {
    return Bucket::session_terminating;
  }
  const bool may_pass = cause.is_transient() || cause.category == "provider_timeout" ||
                        cause.category == "provider_rate_limited" ||
                        cause.category == "harness_signal_subscription_failed";
  return may_pass ? Bucket::retryable_transient : Bucket::user_correctable;
}

std::string_view bucket_name(Bucket bucket) {
  constexpr std::array<std::string_view, 3> names = {"session_terminating", "retryable_transient",
                                                     "user_correctable"};
  return names.at(static_cast<std::size_t>(bucket));
}

void SignalCoordinator::subscribe(const std::string& signal_id, const std::string& invocation_id) {
  if (!invocation_by_signal_.emplace(signal_id, invocation_id).second) {
    throw Error("HarnessError", "harness_signal_subscription_failed",
                "another invocation already waits for the signal " + signal_id);
  }
}

std::string SignalCoordinator::resolve(const Json& signal) const {
  for (const auto& [signal_id, invocation_id] : invocation_by_signal_) {
    const bool named = signal.contains("invocation_id") ? signal["invocation_id"] == invocation_id
                                                        : member(signal, "signal_id") == signal_id;
    if (named) {
      return invocation_id;
    }
  }
  throw Error("HarnessError", "harness_signal_correlation_failed",
              "no paused invocation waits for this signal");
}

void SignalCoordinator::unsubscribe(const std::string& invocation_id) {
  std::erase_if(invocation_by_signal_,
                [&](const auto& subscription) { return subscription.second == invocation_id; });
}

Json& turn_of(const Context& context) {
  return context.result()["turn"];
}

Task<> take_turn(Json arguments, Context& context) {
  const Json request = invoke_request(arguments, context.engine->plan());
  const ErrorPtr error = co_await caught(invoke_action(request, context));
  const Json outcome = error ? Json("errored") : context.result().at("outcome");
  turn_of(context)["invoke_calls"].push_back(
      {{"arguments", std::move(arguments)}, {"outcome", outcome}});
  auto& coordinator = context.engine->service<SignalCoordinator>();
  const std::string invocation_id = text_member(context.result(), "invocation_id");
  coordinator.unsubscribe(invocation_id);
  if (error) {
    throw Error(*error);
  }
  if (outcome == "suspended") {
    const std::string signal_id = text_member(awaited_signal(context), "signal_id");
    coordinator.subscribe(signal_id, invocation_id);
    turn_of(context)["subscription"] = {{"signal_id", signal_id}, {"invocation_id", invocation_id}};
  }
}

Task<> resume_turn(Json signal, Json signal_payload, Context& context) {
  const std::string paused = context.engine->service<SignalCoordinator>().resolve(signal);
  turn_of(context)["resolved_invocation_id"] = paused;
  Json arguments = {{"resume_invocation", paused}, {"signal_payload", std::move(signal_payload)}};
  co_await take_turn(std::move(arguments), context);
}

Json awaited_signal(const Context& context) {
  return member(member(context.result(), "suspension"), "descriptor");
}

}  // namespace conform::reference
