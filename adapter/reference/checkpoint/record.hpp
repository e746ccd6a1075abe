#pragma once

#include <map>
#include <string>
#include <vector>

#include "adapter/reference/graph/call.hpp"

namespace conform::reference {

struct InstanceProgress {
  bool started = false;
  std::shared_ptr<const Contribution> contribution;  ///< Once it is completed.
  std::vector<Snapshot> inner_positions;
};

/// One fan-out in flight (pipeline-utilities §10.11).
struct FanOutProgress {
  /// `{namespace, fan_out_node_name, enclosing_fan_out_lineage}`, which identifies it.
  Json place;
  std::vector<InstanceProgress> instances;
};

/// What a resume needs (pipeline-utilities §10.2). Its parts are shared, so a copy is cheap.
struct CheckpointRecord {
  std::string invocation_id;
  std::string correlation_id;
  std::string schema_version;
  Timestamp last_saved_at;
  /// The record's `parent_states`, and last its `state`.
  std::vector<Snapshot> states;
  std::vector<Snapshot> completed_positions;
  /// By the text of each one's place.
  std::map<std::string, FanOutProgress> fan_outs;

  /// After the last position that lies in no fan-out instance; without one, the entry.
  ResumePoint resume_point() const;
};

/// A `NodePosition`. Its namespace is the path of the graph that holds the node.
Snapshot node_position(const std::vector<std::string>& path, const std::string& node, int step,
                       int attempt_index, std::optional<int> fan_out_index = std::nullopt);

/// A `FanOutProgress::place`.
Json fan_out_place(Json path, const std::string& node, Json enclosing_lineage);

/// To and from the protocol's form.
Json describe(const CheckpointRecord& record);
CheckpointRecord read_checkpoint_record(const Json& record);

}  // namespace conform::reference
