#include <map>

#include "harness/judge/assertions/assertions.hpp"
#include "harness/plan/family.hpp"

namespace conform::judge {
namespace {

Json store_calls(const Reading& reading, std::string_view operation) {
  return items_with(member(reading.observed, "session_calls"), "operation", operation);
}

/// Null stands for a load that found nothing, so a call that loaded nothing must read otherwise.
Json read_loaded_session_state(const Reading& reading) {
  const Json loads = store_calls(reading, "load");
  return loads.empty() ? Json("the store was not asked")
                       : member(member(loads.back(), "record"), "state");
}

Json read_saved_session(const Reading& reading) {
  const Json& calls = member(reading.observed, "session_calls");
  if (calls.empty()) {
    return nullptr;
  }
  return member(member(reading.observed, "sessions"), text_member(calls.front(), "session_id"));
}

Json state_of_first_visit(const Reading& reading, bool outermost) {
  for (const Json& visit : member(reading.observed, "visits")) {
    if ((text_member(visit, "graph") == plan::root_graph) == outermost) {
      return member(visit, "state");
    }
  }
  return nullptr;
}

Json read_instance_entry_states(const Reading& reading) {
  std::map<int, Json> by_index;
  for (const Json& visit : member(reading.observed, "visits")) {
    if (const Json& index = member(visit, "fan_out_index"); index.is_number_integer()) {
      by_index.emplace(index.get<int>(), member(visit, "state"));
    }
  }
  Json states = Json::array();
  for (auto& [index, state] : by_index) {
    states.push_back(std::move(state));
  }
  return states;
}

/// A part of the record that the sibling `load_returns_for_session_id` names.
Json read_looked_up_session(const Reading& reading) {
  const fixture::Node* id = reading.holder.peek("load_returns_for_session_id");
  if (id == nullptr) {
    return "no load_returns_for_session_id beside this key";
  }
  const Json& record = member(reading.observed.at("sessions"), id->peek_json().get<std::string>());
  return reading.part_of(record);
}

Json read_only_explicit_saves(const Reading& reading) {
  return store_calls(reading, "save").size() ==
         probed(reading.observed, "explicit_session_save").size();
}

Json read_suspended_state(const Reading& reading) {
  const Json& outcome = member(reading.observed, "outcome");
  return outcome == "suspended" ? member(reading.observed, "state")
                                : Json("the outcome " + json_text(outcome));
}

}  // namespace

AssertionFamily session_assertions() {
  using Of = const Reading&;
  return {
      .readers = {
          {"loaded_session_state", read_loaded_session_state},
          {"saved_session", read_saved_session},
          {"entry_state", [](Of it) { return it.part_of(state_of_first_visit(it, true)); }},
          {"subgraph_entry_state", [](Of it) { return state_of_first_visit(it, false); }},
          {"instance_entry_states", read_instance_entry_states},
          {"store_call_count", [](Of it) -> Json { return store_calls(it, it.argument()).size(); }},
          {"no_store_call", [](Of it) -> Json { return store_calls(it, it.argument()).empty(); }},
          {"only_explicit_saves", read_only_explicit_saves},
          {"looked_up_session", read_looked_up_session},
          {"suspended_state", read_suspended_state},
      }};
}

}  // namespace conform::judge
