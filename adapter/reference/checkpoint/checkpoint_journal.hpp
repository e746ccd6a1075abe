#pragma once

#include <set>
#include <string>

#include "adapter/reference/checkpoint/checkpointer.hpp"

namespace conform::reference {

/// Keeps one invocation's record up to date, and saves it whenever a node attempt ends
/// (pipeline-utilities §10.3). Parallel branches restart as a whole, so it notes nothing inside
/// them.
class CheckpointJournal final : public Journal {
 public:
  /// `start` is the record to continue, and `crash` the request's, if it has one. The call's
  /// events count their steps from `first_step`.
  CheckpointJournal(Checkpointer& checkpointer, CheckpointRecord start, const Json& crash,
                    int first_step);

  void node_merged(const Context& context, int step, bool is_last) override;
  void attempt_failed(const Context& context, NodeEvent::Kind kind) override;
  std::vector<std::optional<Contribution>> fan_out_started(const Context& context,
                                                           std::size_t count) override;
  void instance_started(const Context& context, std::size_t index) override;
  void instance_completed(const Context& context, std::size_t index,
                          const Contribution& contribution) override;

 private:
  /// The fan-out whose node is the lineage's boundary at `depth`, or past them all its node.
  FanOutProgress* fan_out_at(const Lineage& lineage, std::size_t depth);
  void forget_nested_in(const Json& place, std::size_t index);
  void save(const Context& context, bool may_batch);
  [[noreturn]] void crash();

  Checkpointer& checkpointer_;
  CheckpointRecord record_;
  const Json& crash_;
  /// The states at the last completed position, which is where a resume continues.
  std::vector<Snapshot> resumable_states_;
  /// The fan-outs that were loaded and have not been entered again yet.
  std::set<std::string> restored_;
  /// Keeps the positions' steps rising across resumes, whose events count from 0 again.
  int step_offset_;
  /// Siblings run on until they are cancelled, but nothing that they do is saved.
  bool crashed_ = false;
};

/// The error for a record that does not fit the graph.
Error invalid_record(const std::string& problem, ErrorPtr cause = nullptr);

}  // namespace conform::reference
