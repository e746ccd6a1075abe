#include "adapter/reference/sessions/store.hpp"

#include <format>

namespace conform::reference {
namespace {

Json describe_session(const SessionRecord& record) {
  return {{"schema_version", record.schema_version}, {"state", record.state}};
}

/// Notes a call, and fails it if the plan says so.
void note_call(const Json& config, const std::string& operation, const std::string& session_id,
               const std::optional<SessionRecord>& record, const Context& context) {
  context.record("session_calls", {{"operation", operation},
                                   {"session_id", session_id},
                                   {"record", record ? describe_session(*record) : Json()}});
  if (member(config, operation + "_raises") == true) {
    throw Error("SessionStoreError", std::format("session_{}_failed", operation),
                std::format("could not {} session '{}'", operation, session_id));
  }
}

}  // namespace

SessionStore::SessionStore(const Json& config) : config_(config) {
  for (const auto& [id, seed] : member(config, "seeds").items()) {
    records_[id] = {text_member(seed, "schema_version"), seed.at("state")};
  }
}

std::optional<SessionRecord> SessionStore::load(const std::string& session_id,
                                                const Context& context) const {
  const auto found = records_.find(session_id);
  auto record = found == records_.end() ? std::nullopt : std::optional(found->second);
  note_call(config_, "load", session_id, record, context);
  return record;
}

void SessionStore::save(const std::string& session_id, SessionRecord record,
                        const Context& context) {
  note_call(config_, "save", session_id, record, context);
  records_[session_id] = std::move(record);
}

Json SessionStore::contents() const {
  Json records = Json::object();
  for (const auto& [id, record] : records_) {
    records[id] = describe_session(record);
  }
  return records;
}

}  // namespace conform::reference
