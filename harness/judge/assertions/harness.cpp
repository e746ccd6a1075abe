#include <algorithm>

#include <absl/strings/ascii.h>

#include "harness/judge/assertions/assertions.hpp"
#include "harness/plan/turns.hpp"

namespace conform::judge {
namespace {

/// The position in the plan of the turn that the block reads.
std::size_t turn_position(const Reading& reading) {
  const Json& actions = reading.evidence.at("actions");
  const auto found = std::ranges::find(actions, actions_of(reading.block).back());
  return static_cast<std::size_t>(found - actions.begin());
}

Json read_last_invoke_call(const Reading& reading) {
  const Json& calls = member(member(reading.block, "turn"), "invoke_calls");
  return calls.empty() ? Json() : reading.part_of(calls.back());
}

/// The written placeholder if the id is that of the suspended turn which it names, else the id.
Json as_placeholder(const Reading& reading, const Json& id) {
  if (!reading.written.is_text() || id.is_null()) {
    return id;
  }
  const auto paused = plan::suspended_turn(reading.written.text(), reading.plan.at("actions"),
                                           turn_position(reading));
  if (!paused) {
    return id;
  }
  const Json& turn = reading.evidence.at("actions").at(*paused);
  const bool named = member(turn, "outcome") == "suspended" && member(turn, "invocation_id") == id;
  return named ? reading.written.peek_json() : id;
}

Json read_resumed_invocation(const Reading& reading) {
  return as_placeholder(reading, member(reading.observed, "resume_invocation"));
}

Json read_resolved_invocation(const Reading& reading) {
  return as_placeholder(reading, member(member(reading.block, "turn"), "resolved_invocation_id"));
}

const Json& transmitted_session(const Reading& reading) {
  const Json& action = reading.plan.at("actions").at(turn_position(reading));
  return member(member(action, "payload"), "session_id");
}

Json read_session_from_payload(const Reading& reading) {
  const Json& session = member(reading.observed, "session_id");
  return !session.is_null() && session == transmitted_session(reading);
}

Json read_session_made_up(const Reading& reading) {
  return !text_member(reading.observed, "session_id").empty() &&
         transmitted_session(reading).is_null();
}

Json read_listener_callback(const Reading& reading) {
  return only_one_named(reading, member(member(reading.block, "turn"), "callbacks"), "listener");
}

/// An empty `tool_calls` is as good as none (llm-provider section 3).
Json read_chat_messages(const Reading& reading) {
  const Json& sent = member(member(reading.observed, "turn"), "chat");
  Json messages = member(sent.is_null() ? reading.observed : sent, reading.written.key);
  for (Json& message : messages) {
    if (member(message, "tool_calls").empty() && message.is_object()) {
      message.erase("tool_calls");
    }
  }
  return messages;
}

Json read_chat_text(const Reading& reading) {
  const Json& content = member(reading.observed, "content");
  if (!content.is_array()) {
    return content;
  }
  std::string text;
  for (const Json& block : content) {
    text += member(block, "type") == "text" ? text_member(block, "text") : "";
  }
  return text;
}

Json read_lowered_chat_text(const Reading& reading) {
  return absl::AsciiStrToLower(read_chat_text(reading).get<std::string>());
}

}  // namespace

AssertionFamily harness_assertions() {
  return {.readers = {
              {"last_invoke_call", read_last_invoke_call},
              {"resumed_invocation", read_resumed_invocation},
              {"resolved_invocation", read_resolved_invocation},
              {"session_from_payload", read_session_from_payload},
              {"session_made_up", read_session_made_up},
              {"listener_callback", read_listener_callback},
              {"chat_messages", read_chat_messages},
              {"chat_text", read_chat_text},
              {"lowered_chat_text", read_lowered_chat_text},
          }};
}

}  // namespace conform::judge
