#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "harness/judge/assertions/assertions.hpp"
#include "harness/plan/family.hpp"

namespace conform::judge {
namespace {

const Json& planned_graph(const Json& plan, std::string_view name) {
  return member(member(plan, "graphs"), name);
}

/// A node of a planned graph, or null.
const Json& planned_node(const Json& graph, const Json& name) {
  static const Json none;
  const Json& nodes = member(graph, "nodes");
  const auto found =
      std::ranges::find_if(nodes, [&](const Json& node) { return node.at("name") == name; });
  return found == nodes.end() ? none : *found;
}

/// The graphs that lead to a position's node, outermost first. The namespace may or may not end in
/// the node itself, since the spec's text and its fixtures differ on that.
std::vector<const Json*> graphs_to_position(const Json& plan, const Json& position) {
  std::vector<const Json*> graphs{&planned_graph(plan, plan::root_graph)};
  for (const Json& name : member(position, "namespace")) {
    const Json& node = planned_node(*graphs.back(), name);
    const Json& use = node.contains("fan_out") ? node["fan_out"] : member(node, "subgraph");
    const Json& inner = planned_graph(plan, text_member(use, "graph"));
    if (!inner.is_null()) {
      graphs.push_back(&inner);
    }
  }
  return graphs;
}

/// Whether a position's node has this key in the plan: `steps`, `fan_out`, ...
bool position_is_of_kind(const Json& plan, const Json& position, std::string_view kind) {
  return std::ranges::any_of(graphs_to_position(plan, position), [&](const Json* graph) {
    return !member(planned_node(*graph, position.at("node_name")), kind).is_null();
  });
}

/// The record that the case's resuming call loaded.
const Json& resumed_record(const Reading& reading) {
  for (const Json& action : reading.plan.at("actions")) {
    const Json& target = member(action, "resume");
    if (target.is_number_integer()) {
      return reading.evidence.at("actions").at(target.get<std::size_t>()).at("checkpoint");
    }
  }
  return reading.plan.at("checkpointer").at("seed");
}

Json read_fan_outs_in_flight(const Reading& reading) {
  Json by_node;
  for (const Json& progress : member(reading.observed, "fan_out_progress")) {
    if (member(progress, "enclosing_fan_out_lineage").empty()) {
      by_node[text_member(progress, "fan_out_node_name")] = progress;
    }
  }
  return by_node;
}

Json read_last_completed_node(const Reading& reading) {
  const Json& positions = reading.observed.at("completed_positions");
  return positions.empty() ? Json() : member(positions.back(), "node_name");
}

Json read_has_completed_fan_out(const Reading& reading) {
  return std::ranges::any_of(reading.observed.at("completed_positions"), [&](const Json& position) {
    return position_is_of_kind(reading.plan, position, "fan_out");
  });
}

std::set<std::string> member_names(const Json& object) {
  std::set<std::string> names;
  for (const auto& entry : object.items()) {
    names.insert(entry.key());
  }
  return names;
}

Json read_parent_states_follow_nesting(const Reading& reading) {
  const Json& positions = reading.observed.at("completed_positions");
  const Json& states = member(reading.observed, "parent_states");
  if (positions.empty() || states.empty()) {
    return false;
  }
  const std::vector<const Json*> graphs = graphs_to_position(reading.plan, positions.back());
  return std::equal(states.begin(), states.end(), graphs.begin(), graphs.end() - 1,
                    [](const Json& state, const Json* graph) {
                      return member_names(state) == member_names(graph->at("fields"));
                    });
}

Json read_latest_save(const Reading& reading) {
  const Json& saves = member(reading.observed, "checkpoint_saves");
  return saves.empty() ? Json() : saves.back();
}

/// What is said of every record would hold for an engine that saves none.
Json read_every_save(const Reading& reading) {
  const Json& saves = member(reading.observed, "checkpoint_saves");
  if (saves.empty()) {
    throw std::runtime_error("no record was saved");
  }
  return saves;
}

/// Whether the applications can be dealt out to chains that each start at the first one's version.
bool interleaves_chains(const Json& applied) {
  const auto end_of = [](const Json& label, bool start) {
    const auto& text = label.get_ref<const std::string&>();
    return start ? text.substr(0, text.find("->")) : text.substr(text.find("->") + 2);
  };
  std::map<std::string, int> states_at;
  return std::ranges::all_of(applied, [&](const Json& label) {
    const std::string from = end_of(label, true);
    const bool follows = from == end_of(applied.front(), true) || states_at[from]-- > 0;
    ++states_at[end_of(label, false)];
    return follows;
  });
}

/// The written list, when it differs from the observed one only in how several states interleave.
Json read_migrations_run(const Reading& reading) {
  const Json applied = probed(reading.observed, "migration");
  const Json written = reading.written.peek_json();
  const bool same = std::ranges::is_permutation(applied, written) && interleaves_chains(applied) &&
                    interleaves_chains(written);
  return same ? written : applied;
}

Json read_function_nodes_executed(const Reading& reading) {
  Json nodes = Json::array();
  std::map<std::string, Json> attempts;
  for (const Json& visit : member(reading.observed, "visits")) {
    const Json& graph = planned_graph(reading.plan, text_member(visit, "graph"));
    const Json place = {visit.at("graph"), visit.at("node"), member(visit, "fan_out_index")};
    const Json before = std::exchange(attempts[json_text(place)], visit.at("attempt_index"));
    const bool retried = !before.is_null() && before < visit.at("attempt_index");
    if (planned_node(graph, visit.at("node")).contains("steps") && !retried) {
      nodes.push_back(visit.at("node"));
    }
  }
  return nodes;
}

Json read_function_nodes_skipped(const Reading& reading) {
  const Json executed = read_function_nodes_executed(reading);
  std::set<Json> skipped;
  for (const Json& position : resumed_record(reading).at("completed_positions")) {
    if (position_is_of_kind(reading.plan, position, "steps") &&
        std::ranges::count(executed, position.at("node_name")) == 0) {
      skipped.insert(position.at("node_name"));
    }
  }
  return skipped;
}

/// From the events, since those tell an outer fan-out's index from an inner one's.
Json read_instances_executed(const Reading& reading) {
  std::set<Json> indices;
  for (const Json& event : member(reading.observed, "events")) {
    const Json& chain = member(event, "fan_out_index_chain");
    const auto outermost = std::ranges::find_if_not(chain, &Json::is_null);
    const Json& index = outermost != chain.end() ? *outermost : member(event, "fan_out_index");
    if (!index.is_null()) {
      indices.insert(index);
    }
  }
  return indices;
}

Json read_instances_skipped(const Reading& reading) {
  const Json executed = read_instances_executed(reading);
  Json skipped = Json::array();
  for (const Json& progress : member(resumed_record(reading), "fan_out_progress")) {
    const Json& instances = progress.at("instances");
    for (std::size_t index = 0; index < instances.size(); ++index) {
      if (member(progress, "enclosing_fan_out_lineage").empty() &&
          instances[index].at("state") == "completed" &&
          std::ranges::count(executed, Json(index)) == 0) {
        skipped.push_back(index);
      }
    }
  }
  return skipped;
}

bool is_retried_node(const Json& plan, const Json& name) {
  const auto has_retry = [](const Json& owner) {
    return !items_with(member(owner, "middleware"), "kind", "retry").empty();
  };
  return std::ranges::any_of(member(plan, "graphs"), [&](const Json& graph) {
    const Json& node = planned_node(graph, name);
    return !node.is_null() && (has_retry(node) || has_retry(graph));
  });
}

/// A list, which matches no index, unless exactly one attempt of a retried node succeeded.
Json read_successful_attempt_index(const Reading& reading) {
  Json indices = Json::array();
  for (const Json& event : items_with(member(reading.observed, "events"), "phase", "completed")) {
    if (!member(event, "post_state").is_null() &&
        is_retried_node(reading.plan, event.at("node_name"))) {
      indices.push_back(event.at("attempt_index"));
    }
  }
  return indices.size() == 1 ? indices[0] : indices;
}

}  // namespace

AssertionFamily checkpoint_assertions() {
  return {.readers = {
              {"fan_outs_in_flight", read_fan_outs_in_flight},
              {"last_completed_node", read_last_completed_node},
              {"has_completed_fan_out", read_has_completed_fan_out},
              {"parent_states_follow_nesting", read_parent_states_follow_nesting},
              {"every_save", read_every_save},
              {"latest_save", read_latest_save},
              {"migrations_run", read_migrations_run},
              {"function_nodes_executed", read_function_nodes_executed},
              {"function_nodes_skipped", read_function_nodes_skipped},
              {"instances_executed", read_instances_executed},
              {"instances_skipped", read_instances_skipped},
              {"successful_attempt_index", read_successful_attempt_index},
          }};
}

}  // namespace conform::judge
