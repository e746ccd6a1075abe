#include "adapter/reference/harness/chat.hpp"

#include <optional>
#include <set>
#include <utility>

#include "adapter/reference/graph/invoke.hpp"
#include "adapter/reference/harness/turn.hpp"
#include "adapter/reference/llm/message.hpp"

namespace conform::reference {
namespace {

/// Where a paused turn's listeners are, and where its next reply starts.
struct PausedChat {
  std::string session_id;
  std::size_t history_length = 0;
};

/// Validates an inbound message (harness-chat §3.1).
void check_chat_message(const Json& message) {
  try {
    llm::read_message(message);
  } catch (const Error& error) {
    throw Error("ChatMessageShapeInvalid", "chat_message_shape_invalid", error.message);
  }
}

/// What the user is told (harness-chat §10).
std::string reply_to(const Error& error) {
  switch (bucket_of(error)) {
    case Bucket::session_terminating:
      return "This conversation can't continue. Please start a new one.";
    case Bucket::retryable_transient:
      return "I had trouble responding. Try again in a moment.";
    case Bucket::user_correctable:
      break;
  }
  return "That request couldn't be processed: " + error.derived().message +
         ". Please adjust your message and try again.";
}

/// The `ChatTurnOutcome` of a turn whose new messages start at that index (harness-chat §5.2, §7).
Json chat_outcome(const ErrorPtr& error, std::size_t first_new, const Context& context) {
  if (error) {
    const std::string_view bucket = bucket_name(bucket_of(*error));
    turn_of(context)["error_bucket"] = bucket;
    const std::string& category = error->derived().category;
    return {{"outcome", "errored"},
            {"error_bucket", bucket},
            {"error_category", category.empty() ? error->category : category},
            {"reply", {{"role", "system"}, {"content", reply_to(*error)}}}};
  }
  const Json& history = member(context.result().at("state"), "messages");
  Json tail = Json::array();
  for (std::size_t index = first_new; index < history.size(); ++index) {
    tail.push_back(history[index]);
  }
  if (context.result().at("outcome") != "suspended") {
    return {{"outcome", "completed"}, {"replies", std::move(tail)}};
  }
  return {{"outcome", "suspended"},
          {"signal_descriptor", awaited_signal(context)},
          {"pending_messages", std::move(tail)},
          {"invocation_id", context.result().at("invocation_id")}};
}

/// Replaces the result's state with what the session holds.
void report_conversation(const std::string& session_id, const Context& context) {
  Json state = member(member(member(context.result(), "sessions"), session_id), "state");
  if (member(state, "messages").is_array()) {
    for (Json& message : state["messages"]) {
      if (message.is_object()) {
        message["$record"] = "ChatMessage";
      }
    }
  }
  context.result().erase("state");
  if (!state.is_null()) {
    context.result()["state"] = std::move(state);
  }
}

/// A persistence layer after the sessions', so that the inbound message joins the history that was
/// loaded (harness-chat §6).
class ChatHarness final : public Persistence {
 public:
  void load(Call& call, const Context& context) override {
    if (!inbound_) {
      return;
    }
    Json history = member(*call.graph.schema.instantiate(call.initial_values), "messages");
    if (!history.is_array()) {
      throw Error("ValueError", "state_validation_error",
                  "a chat graph needs a list field called `messages`");
    }
    turn_of(context)["dispatch_path"] = history.empty() ? "3.1" : "3.2";
    history.push_back(*inbound_);
    history_length_ = history.size();
    call.initial_values["messages"] = std::move(history);
  }

  Task<> send(const Json& action, Context& context) {
    const std::string session_id = text_member(action, "session_id");
    if (action.contains("listener")) {
      listeners_[session_id].insert(text_member(action, "listener"));
    }
    const ErrorPtr error = co_await caught(converse(session_id, action.at("message"), context));
    inbound_.reset();
    Json outcome = chat_outcome(error, history_length_, context);
    turn_of(context)["chat"] = std::move(outcome);
    finish(error, session_id, context);
  }

  Task<> signal(const Json& action, Context& context) {
    turn_of(context)["dispatch_path"] = "3.3";
    const PausedChat paused =
        paused_.at(context.engine->service<SignalCoordinator>().resolve(action));
    const ErrorPtr error =
        co_await caught(resume_turn(action, action.at("signal_payload"), context));
    Json outcome = chat_outcome(error, paused.history_length, context);
    for (const std::string& listener : listeners_[paused.session_id]) {
      outcome["listener"] = listener;
      turn_of(context)["callbacks"].push_back(outcome);
    }
    finish(error, paused.session_id, context);
  }

 private:
  Task<> converse(std::string session_id, const Json& message, Context& context) {
    if (session_id.empty()) {
      throw Error("HarnessError", "harness_session_id_unresolved", "the session id is empty");
    }
    check_chat_message(message);
    inbound_ = message;
    Json arguments = {{"session_id", std::move(session_id)}};
    co_await take_turn(std::move(arguments), context);
  }

  void finish(const ErrorPtr& error, const std::string& session_id, const Context& context) {
    if (!error && context.result().at("outcome") == "suspended") {
      paused_[text_member(context.result(), "invocation_id")] = {
          session_id, member(context.result().at("state"), "messages").size()};
    }
    report_conversation(session_id, context);
    if (error) {
      throw Error(*error);
    }
  }

  std::optional<Json> inbound_;
  /// Of the turn in progress, with the inbound message.
  std::size_t history_length_ = 0;
  std::map<std::string, std::set<std::string>> listeners_;
  std::map<std::string, PausedChat> paused_;
};

}  // namespace

void install_chat(Engine& engine) {
  auto chat = std::make_shared<ChatHarness>();
  engine.service<PersistenceLayers>().layers.push_back(chat);
  auto& actions = engine.extensions().actions;
  actions["send"] = [chat](const Json& action, Context& context) {
    return chat->send(action, context);
  };
  actions["signal"] = [chat](const Json& action, Context& context) {
    return chat->signal(action, context);
  };
}

}  // namespace conform::reference
