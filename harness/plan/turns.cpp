#include "harness/plan/turns.hpp"

#include <format>
#include <utility>

#include "harness/plan/family.hpp"

namespace conform::plan {
namespace {

void add_turn(Lowering& lowering, const Node& written, Json action) {
  lowering.observe(written, {lowering.add_action(std::move(action))});
}

void lower_transmission(Lowering& lowering, const Node& written) {
  Json payload = written.value("payload", Json::object());
  copy_members(written, {"session_id"}, payload);
  Json action = {{"do", "transmit"},
                 {"state", lowering.source.value("initial_state", Json::object())}};
  copy_members(written, {"name", "signal_payload"}, action);
  copy_renamed(written, action);
  if (const std::string id = text_member(payload, "invocation_id"); id.starts_with('<')) {
    const Json& earlier = member(lowering.plan, "actions");
    const std::optional<std::size_t> paused = suspended_turn(id, earlier, earlier.size());
    if (!paused) {
      written.at("payload").reject(std::format("`{}` names no earlier transmission", id));
    }
    action["paused_by"] = *paused;
    payload.erase("invocation_id");
  }
  const Json& fields = member(planned_root(lowering), "fields");
  for (const auto& entry : payload.items()) {
    if (fields.contains(entry.key())) {
      action["state"][entry.key()] = entry.value();
    }
  }
  action["payload"] = std::move(payload);
  add_turn(lowering, written, std::move(action));
}

void lower_chat_turn(Lowering& lowering, const Node& written) {
  Json action = {{"do", "send"},
                 {"session_id", written.at("session_id").text()},
                 {"message", written.at("user_message").json()}};
  copy_renamed(written, action);
  add_turn(lowering, written, std::move(action));
}

bool lower_turns(Lowering& lowering) {
  const Node& source = lowering.source;
  const bool chats = source.has("chat_turns");
  if (!chats && !source.has("transmissions")) {
    return false;
  }
  if (!lowering.plan.contains("graphs")) {
    source.reject("a harness needs a graph; write `state`, `entry`, `nodes` and `edges`");
  }
  lowering.need(chats ? "harness.chat" : "harness");
  Json harness = {{"graph", root_graph}, {"mode", "sessioned"}};
  if (const Node* settings = source.find("harness")) {
    copy_members(*settings, {"mode"}, harness);
    if (chats && harness["mode"] != "sessioned") {
      settings->reject("a chat harness is always sessioned");
    }
  }
  lowering.plan["harness"] = std::move(harness);
  for (const Node& transmission : source.items("transmissions")) {
    lower_transmission(lowering, transmission);
  }
  for (const Node& turn : source.items("chat_turns")) {
    lower_chat_turn(lowering, turn);
  }
  for (const Node& arrival : chats ? source.items("signal_arrivals") : std::span<const Node>()) {
    add_turn(lowering, arrival,
             {{"do", "signal"},
              {"signal_id", arrival.at("signal_id").text()},
              {"signal_payload", arrival.value("signal_payload", Json::object())}});
  }
  return true;
}

}  // namespace

std::optional<std::size_t> suspended_turn(std::string_view placeholder, const Json& actions,
                                          std::size_t current) {
  const auto names = [placeholder](std::string_view name) {
    return placeholder == std::format("<from {} suspended outcome>", name);
  };
  for (std::size_t earlier = current; earlier-- > 0;) {
    if (names("previous") || names(text_member(actions.at(earlier), "name"))) {
      return earlier;
    }
  }
  return std::nullopt;
}

Family harness_family() {
  return {.calls = lower_turns};
}

}  // namespace conform::plan
