#include "adapter/reference/harness/transport.hpp"

#include <array>
#include <utility>

#include "adapter/reference/harness/turn.hpp"

namespace conform::reference {
namespace {

/// The transport's word for it, or else what the transmission looks like (harness §3.4).
std::string intent_of(const Json& action) {
  const bool signals = action.contains("signal_payload");
  std::string intent = text_member(action, "intent");
  if (signals && !intent.empty() && intent != "signal_resume") {
    throw Error("HarnessError", "harness_path_classification_ambiguous",
                "the transmission carries a signal, but was routed as " + intent);
  }
  if (!intent.empty()) {
    return intent;
  }
  if (signals) {
    return "signal_resume";
  }
  return action.at("payload").contains("session_id") ? "existing_session" : "new_session";
}

std::string resolve_session(const Json& payload, bool is_new, Scheduler& scheduler) {
  if (is_new && !payload.contains("session_id")) {
    return scheduler.new_uuid();
  }
  std::string session_id = text_member(payload, "session_id");
  if (session_id.empty()) {
    throw Error("HarnessError", "harness_session_id_unresolved",
                "the transmission names no session");
  }
  return session_id;
}

Task<> dispatch_transmission(const Json& action, Context& context) {
  Json payload = action.at("payload");
  if (action.contains("paused_by")) {
    const Json& paused = context.engine->result(action["paused_by"].get<std::size_t>());
    payload["invocation_id"] = member(paused, "invocation_id");
  }
  const bool sessioned = context.engine->plan().at("harness").at("mode") == "sessioned";
  const std::string intent = intent_of(action);
  if (intent == "signal_resume") {
    turn_of(context)["dispatch_path"] = sessioned ? "3.3" : "3.0";
    co_await resume_turn(payload, action.value("signal_payload", Json::object()), context);
    co_return;
  }
  Json arguments = {{"initial_state", action.at("state")}};
  if (sessioned) {
    const bool is_new = intent == "new_session";
    arguments["session_id"] = resolve_session(payload, is_new, context.scheduler());
    turn_of(context)["dispatch_path"] = is_new ? "3.1" : "3.2";
  } else {
    turn_of(context)["dispatch_path"] = "3.0";
  }
  co_await take_turn(std::move(arguments), context);
}

Json error_payload(const Error& error) {
  constexpr std::array advice = {"intervention_required", "retry_safe", "user_action_required"};
  const Bucket bucket = bucket_of(error);
  const Error& cause = error.derived();
  return {{"category", cause.category.empty() ? error.category : cause.category},
          {"bucket", bucket_name(bucket)},
          {"diagnostic_message", cause.message},
          {advice.at(static_cast<std::size_t>(bucket)), true}};
}

void answer(const Context& context, std::string_view shape, Json payload) {
  turn_of(context)["outbound"] = {{"shape", shape}, {"payload", std::move(payload)}};
}

}  // namespace

Task<> transmit_action(const Json& action, Context& context) {
  const ErrorPtr error = co_await caught(dispatch_transmission(action, context));
  if (error) {
    turn_of(context)["error_bucket"] = bucket_name(bucket_of(*error));
    answer(context, "error_response", error_payload(*error));
    throw Error(*error);
  }
  if (context.result().at("outcome") == "suspended") {
    answer(context, "suspended_acknowledgment", turn_of(context).at("subscription"));
  } else {
    answer(context, "completion_response", context.result().at("state"));
  }
}

}  // namespace conform::reference
