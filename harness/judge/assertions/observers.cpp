#include "harness/judge/assertions/assertions.hpp"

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
  const Json completions = items_with(member(reading.block, "events"), "phase", "completed");
  return only_one_named(reading, completions, "node_name");
}

/// The attempt to attach such an observer is the plan's last action.
Json read_empty_phases_refused(const Reading& reading) {
  return member(reading.evidence.at("actions").back(), "raised_at") == "registration";
}

/// One part of each node's last drain, by the node's name.
Json read_node_drains(const Reading& reading) {
  Json drains = Json::object();
  for (const Json& drain : probed(reading.block, "node_drain")) {
    drains[text_member(drain, "node")] = reading.part_of(drain);
  }
  return drains;
}

Json read_node_snapshots(const Reading& reading) {
  Json nodes = read_node_drains(reading);
  for (Json& snapshots : nodes) {
    for (Json& events : snapshots) {
      events = with_a_phase(events);
    }
  }
  return nodes;
}

/// An empty mapping for each snapshot, since the claims about it find their own events.
Json read_node_snapshot_owners(const Reading& reading) {
  Json nodes = read_node_drains(reading);
  for (Json& snapshots : nodes) {
    for (Json& events : snapshots) {
      events = Json::object();
    }
  }
  return nodes;
}

}  // namespace

AssertionFamily observer_assertions() {
  return {.readers = {
              {"node_events", read_phased_events},
              {"node_deliveries", read_node_deliveries},
              {"deliveries_by_observer", read_deliveries_by_observer},
              {"completion_of_named_node", read_completion_of_named_node},
              {"empty_phases_refused", read_empty_phases_refused},
              {"node_drains", read_node_drains},
              {"node_snapshots", read_node_snapshots},
              {"node_snapshot_owners", read_node_snapshot_owners},
          }};
}

}  // namespace conform::judge
