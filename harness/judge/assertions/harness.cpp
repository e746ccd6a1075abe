#include <algorithm>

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

Json read_listener_callback(const Reading& reading) {
  return only_one_named(reading, member(member(reading.block, "turn"), "callbacks"), "listener");
}

}  // namespace

AssertionFamily harness_assertions() {
  return {.readers = {
              {"resumed_invocation", read_resumed_invocation},
              {"resolved_invocation", read_resolved_invocation},
              {"listener_callback", read_listener_callback},
          }};
}

}  // namespace conform::judge
