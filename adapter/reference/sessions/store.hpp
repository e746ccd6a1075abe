#pragma once

#include <map>
#include <optional>
#include <string>

#include "adapter/reference/runtime/context.hpp"

namespace conform::reference {

struct SessionRecord {
  std::string schema_version;
  Json state;
};

/// The in-memory store of sessions §5, which notes each call in the result's `session_calls`. The
/// engine provides one if the plan has `sessions`.
class SessionStore {
 public:
  /// Takes the plan's `sessions`, for its seeds and for the operations that are to fail.
  explicit SessionStore(const Json& config);

  /// Throws `session_load_failed`.
  std::optional<SessionRecord> load(const std::string& session_id, const Context& context) const;
  /// Throws `session_save_failed`.
  void save(const std::string& session_id, SessionRecord record, const Context& context);

  /// Every record by its session's id, in the protocol's form. It does not count as a call.
  Json contents() const;

 private:
  const Json& config_;
  std::map<std::string, SessionRecord> records_;
};

}  // namespace conform::reference
