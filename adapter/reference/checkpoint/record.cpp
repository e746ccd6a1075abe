#include "adapter/reference/checkpoint/record.hpp"

#include <ranges>
#include <span>

#include "adapter/reference/runtime/formats.hpp"

namespace conform::reference {
namespace {

Json values_of(std::span<const Snapshot> snapshots) {
  Json values = Json::array();
  for (const Snapshot& value : snapshots) {
    values.push_back(*value);
  }
  return values;
}

std::vector<Snapshot> snapshots_of(const Json& values) {
  std::vector<Snapshot> snapshots;
  for (const Json& value : values) {
    snapshots.push_back(snapshot(value));
  }
  return snapshots;
}

Json describe_instance(const InstanceProgress& instance) {
  if (instance.contribution) {
    return {{"state", "completed"},
            {"result", instance.contribution->result},
            {"result_is_error", instance.contribution->is_error}};
  }
  return {{"state", instance.started ? "in_flight" : "not_started"},
          {"result_is_error", false},
          {"completed_inner_positions", values_of(instance.inner_positions)}};
}

InstanceProgress read_instance(const Json& instance) {
  InstanceProgress progress{
      .started = member(instance, "state") != "not_started",
      .inner_positions = snapshots_of(member(instance, "completed_inner_positions"))};
  if (member(instance, "state") == "completed") {
    progress.contribution = std::make_shared<const Contribution>(
        Contribution{.result = member(instance, "result"),
                     .is_error = member(instance, "result_is_error") == true});
  }
  return progress;
}

/// With its members in a fixed order, since places are compared as text.
Json read_place(const Json& entry) {
  Json lineage = Json::array();
  for (const Json& link : member(entry, "enclosing_fan_out_lineage")) {
    lineage.push_back({{"namespace", link.value("namespace", Json::array())},
                       {"fan_out_node_name", member(link, "fan_out_node_name")},
                       {"fan_out_index", member(link, "fan_out_index")}});
  }
  return fan_out_place(entry.value("namespace", Json::array()),
                       text_member(entry, "fan_out_node_name"), std::move(lineage));
}

}  // namespace

ResumePoint CheckpointRecord::resume_point() const {
  ResumePoint point{.states = states};
  for (const Snapshot& position : std::views::reverse(completed_positions)) {
    if (member(*position, "fan_out_index").is_null()) {
      point.path = position->value("namespace", std::vector<std::string>());
      point.node = text_member(*position, "node_name");
      point.completed = true;
      break;
    }
  }
  return point;
}

Snapshot node_position(const std::vector<std::string>& path, const std::string& node, int step,
                       int attempt_index, std::optional<int> fan_out_index) {
  return snapshot({{"namespace", path},
                   {"node_name", node},
                   {"step", step},
                   {"attempt_index", attempt_index},
                   {"fan_out_index", fan_out_index}});
}

Json fan_out_place(Json path, const std::string& node, Json enclosing_lineage) {
  return {{"namespace", std::move(path)},
          {"fan_out_node_name", node},
          {"enclosing_fan_out_lineage", std::move(enclosing_lineage)}};
}

Json describe(const CheckpointRecord& record) {
  Json fan_outs = Json::array();
  for (const auto& [key, progress] : record.fan_outs) {
    Json& entry = fan_outs.emplace_back(progress.place);
    entry["instance_count"] = progress.instances.size();
    entry["instances"] = Json::array();
    for (const InstanceProgress& instance : progress.instances) {
      entry["instances"].push_back(describe_instance(instance));
    }
  }
  return {{"invocation_id", record.invocation_id},
          {"correlation_id", record.correlation_id},
          {"state", *record.states.back()},
          {"completed_positions", values_of(record.completed_positions)},
          {"fan_out_progress", std::move(fan_outs)},
          {"parent_states", values_of(std::span(record.states).first(record.states.size() - 1))},
          {"last_saved_at", rfc3339(record.last_saved_at)},
          {"schema_version", record.schema_version}};
}

CheckpointRecord read_checkpoint_record(const Json& record) {
  CheckpointRecord read{.invocation_id = text_member(record, "invocation_id"),
                        .correlation_id = text_member(record, "correlation_id"),
                        .schema_version = text_member(record, "schema_version"),
                        .states = snapshots_of(member(record, "parent_states")),
                        .completed_positions = snapshots_of(member(record, "completed_positions"))};
  read.states.push_back(snapshot(record.at("state")));
  for (const Json& entry : member(record, "fan_out_progress")) {
    const Json place = read_place(entry);
    FanOutProgress& progress = read.fan_outs[json_text(place)] = {.place = place};
    for (const Json& instance : member(entry, "instances")) {
      progress.instances.push_back(read_instance(instance));
    }
  }
  return read;
}

}  // namespace conform::reference
