#include "harness/judge/assertions/graph.hpp"

namespace conform::judge {
namespace {

Json with_a_phase(const Json& events) {
  Json selected = Json::array();
  for (const Json& event : events) {
    if (!member(event, "phase").is_null()) {
      selected.push_back(event);
    }
  }
  return selected;
}

Json read_phased_events(const Reading& reading) {
  return with_a_phase(member(reading.block, "events"));
}

Json read_node_deliveries(const Reading& reading) {
  return with_a_phase(member(reading.block, "deliveries"));
}

Json read_deliveries_by_observer(const Reading& reading) {
  Json received = Json::object();
  for (const Json& observer : member(reading.plan, "observers")) {
    received[text_member(observer, "name")] = Json::array();
  }
  for (Json& event : read_node_deliveries(reading)) {
    received[text_member(event, "observer")].push_back(std::move(event));
  }
  return received;
}

Json read_completion_of_named_node(const Reading& reading) {
  Json completions = Json::array();
  for (const Json& event : member(reading.block, "events")) {
    if (member(event, "phase") == "completed") {
      completions.push_back(event);
    }
  }
  return only_one_named(reading, completions, "node_name");
}

/// The attempt to attach such an observer is the plan's last action.
Json read_empty_phases_refused(const Reading& reading) {
  return member(reading.evidence.at("actions").back(), "raised_at") == "registration";
}

/// One part of each node's last drain, by the node's name.
Json drains_by_node(const Reading& reading, std::string_view part) {
  Json drains = Json::object();
  for (const Json& drain : probed(reading.block, "node_drain")) {
    drains[text_member(drain, "node")] = member(drain, part);
  }
  return drains;
}

Json read_node_drain_summaries(const Reading& reading) {
  return drains_by_node(reading, "summary");
}

Json read_node_snapshots(const Reading& reading) {
  Json nodes = drains_by_node(reading, "snapshots");
  for (Json& snapshots : nodes) {
    for (Json& events : snapshots) {
      events = with_a_phase(events);
    }
  }
  return nodes;
}

/// An empty mapping for each snapshot, since the claims about it find their own events.
Json read_node_snapshot_owners(const Reading& reading) {
  Json nodes = drains_by_node(reading, "snapshots");
  for (Json& snapshots : nodes) {
    for (Json& events : snapshots) {
      events = Json::object();
    }
  }
  return nodes;
}

}  // namespace

std::vector<Reader> observer_readers() {
  return {
      {"node_events", read_phased_events},
      {"node_deliveries", read_node_deliveries},
      {"deliveries_by_observer", read_deliveries_by_observer},
      {"completion_of_named_node", read_completion_of_named_node},
      {"empty_phases_refused", read_empty_phases_refused},
      {"node_drain_summaries", read_node_drain_summaries},
      {"node_snapshots", read_node_snapshots},
      {"node_snapshot_owners", read_node_snapshot_owners},
  };
}

}  // namespace conform::judge
