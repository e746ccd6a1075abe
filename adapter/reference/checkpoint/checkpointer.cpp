#include "adapter/reference/checkpoint/checkpointer.hpp"

namespace conform::reference {

void Checkpointer::save(const CheckpointRecord& record, bool may_batch) {
  int& buffered = buffered_[record.invocation_id];
  if (may_batch && ++buffered < flush_every_) {
    return;
  }
  buffered = 0;
  records_[record.invocation_id] = record;
}

const CheckpointRecord* Checkpointer::load(const std::string& invocation_id) const {
  const auto found = records_.find(invocation_id);
  return found == records_.end() ? nullptr : &found->second;
}

Json Checkpointer::list() const {
  Json summaries = Json::array();
  for (const auto& [id, record] : records_) {
    summaries.push_back({{"invocation_id", id},
                         {"correlation_id", record.correlation_id},
                         {"completed_node_count", record.completed_positions.size()}});
  }
  return summaries;
}

}  // namespace conform::reference
