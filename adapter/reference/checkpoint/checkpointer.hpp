#pragma once

#include <map>
#include <string>

#include "adapter/reference/checkpoint/record.hpp"

namespace conform::reference {

/// Holds the latest record of each invocation in memory, as plain data that migrations can read.
class Checkpointer {
 public:
  /// It keeps only every `flush_every`th of the saves that may be batched (pipeline-utilities
  /// §10.11.4). The others stand for a buffer, which a failure loses and a later save supersedes.
  explicit Checkpointer(int flush_every) : flush_every_(flush_every) {}

  void save(const CheckpointRecord& record, bool may_batch);
  /// Null if there is none.
  const CheckpointRecord* load(const std::string& invocation_id) const;
  /// A summary of each record, in the order of their ids.
  Json list() const;
  void remove(const std::string& invocation_id) { records_.erase(invocation_id); }

 private:
  int flush_every_;
  std::map<std::string, int> buffered_;
  std::map<std::string, CheckpointRecord> records_;
};

}  // namespace conform::reference
