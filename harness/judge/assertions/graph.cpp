#include <algorithm>
#include <format>
#include <map>
#include <stdexcept>

#include "harness/judge/assertions/assertions.hpp"
#include "harness/plan/family.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::judge {
namespace {

/// A figure that fixtures before v0.120.0 write as if it were a field, and the list that it is
/// about. Empty if the key is no such figure. `named` has the figures that do not end in "length".
std::string measured_list(const std::string& key, const Json& named) {
  for (const std::string_view suffix : {"_list_length", "_length"}) {
    if (key.ends_with(suffix)) {
      return key.substr(0, key.size() - suffix.size());
    }
  }
  return text_member(named, key);
}

/// The length that every item has, or else all their lengths.
Json common_length(const Json& lists) {
  Json lengths = Json::array();
  for (const Json& list : lists) {
    lengths.push_back(list.size());
  }
  const bool uniform =
      !lengths.empty() && std::ranges::count(lengths, lengths.front()) == std::ssize(lengths);
  return uniform ? lengths.front() : lengths;
}

/// Adds the figures that are written for this mapping, each in place of an unwritten list.
void add_list_figures(const fixture::Node& written, const Json& named, Json& observed) {
  std::vector<std::string> replaced;
  for (const fixture::Node& key : written.children) {
    const std::string list = measured_list(key.key, named);
    if (observed.contains(key.key) || list.empty() || !member(observed, list).is_array()) {
      continue;
    }
    Json figure =
        key.key.ends_with("_length") ? Json(observed[list].size()) : common_length(observed[list]);
    observed[key.key] = std::move(figure);
    if (!written.has(list)) {
      replaced.push_back(list);
    }
  }
  for (const std::string& list : replaced) {
    observed.erase(list);
  }
}

/// The spec leaves the shape of a collected failure open, so it matches by the keys written.
void mark_collected_failures(const Json& plan, Json& state) {
  for (const Json& node : member(member(member(plan, "graphs"), plan::root_graph), "nodes")) {
    for (const std::string_view kind : {"fan_out", "parallel_branches"}) {
      const std::string field = text_member(member(node, kind), "errors_field");
      if (!member(state, field).is_array()) {
        continue;
      }
      for (Json& failure : state[field]) {
        if (!failure.is_null()) {
          failure = failure.is_object() ? failure : Json::object({{"value", failure}});
          failure["$record"] = "CollectedFailure";
        }
      }
    }
  }
}

Json read_final_state(const Reading& reading) {
  // A turn's final state is its session's, whatever the outcome.
  if (member(reading.observed, "outcome") == "suspended" && !reading.holder.has("outcome") &&
      !reading.observed.contains("turn")) {
    throw std::runtime_error("none, as the call was suspended");
  }
  Json state = member(reading.observed, "state");
  if (!state.is_object()) {
    return state;
  }
  mark_collected_failures(reading.plan, state);
  add_list_figures(reading.written, reading.written.row->means, state);
  for (const fixture::Node& field : reading.written.children) {
    if (member(state, field.key).contains("$record")) {
      add_list_figures(field, reading.written.row->means, state[field.key]);
    }
  }
  return state;
}

Json read_execution_order(const Reading& reading) {
  Json order = Json::array();
  for (const Json& visit : member(reading.block, "visits")) {
    if (text_member(visit, "graph") != plan::root_graph) {
      continue;
    }
    const bool retried =
        visit.at("attempt_index") != 0 && !order.empty() && order.back() == visit.at("node");
    if (!retried) {
      order.push_back(visit.at("node"));
    }
  }
  return order;
}

/// An instance is in flight from its first node event to its last. Null when no instance ran.
Json read_most_instances_in_flight(const Reading& reading) {
  using Lifetime = std::pair<std::size_t, std::size_t>;
  std::map<std::string, std::map<int, Lifetime>> fan_outs;
  std::size_t now = 0;
  for (const Json& event : member(reading.block, "events")) {
    ++now;
    if (member(event, "phase").is_null() || !member(event, "fan_out_index").is_number()) {
      continue;
    }
    auto& instances = fan_outs[json_text(event.at("namespace").at(0))];
    const Json& outermost = member(event, "fan_out_index_chain");
    const bool chained = outermost.is_array() && !outermost.empty() && outermost[0].is_number();
    const int index = (chained ? outermost[0] : event.at("fan_out_index")).get<int>();
    instances.try_emplace(index, now, now).first->second.second = now;
  }
  Json most;
  for (const auto& [name, instances] : fan_outs) {
    std::map<std::size_t, int> changes;
    for (const auto& [index, lifetime] : instances) {
      ++changes[lifetime.first];
      --changes[lifetime.second + 1];
    }
    int in_flight = 0;
    for (const auto& [moment, change] : changes) {
      in_flight += change;
      most = std::max(in_flight, most.is_null() ? 0 : most.get<int>());
    }
  }
  return most;
}

/// For a mapping whose keys only tell the claims below them what to look at.
Json read_same_for_each_key(const Reading& reading) {
  Json blocks = Json::object();
  for (const fixture::Node& key : reading.written.children) {
    blocks[key.key] = Json::object();
  }
  return blocks;
}

}  // namespace

AssertionFamily graph_assertions() {
  return {.readers = {
              {"final_state", read_final_state},
              {"execution_order", read_execution_order},
              {"most_instances_in_flight", read_most_instances_in_flight},
              {"same_for_each_key", read_same_for_each_key},
          }};
}

}  // namespace conform::judge
