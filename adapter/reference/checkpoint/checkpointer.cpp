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

}  // namespace conform::reference
