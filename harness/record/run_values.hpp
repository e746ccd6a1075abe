#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "harness/evidence/call_pairing.hpp"

namespace conform::record {

/// What a whole run says of values that would otherwise be recorded as `<any>`: which of them the
/// mock fixed, and which ids are equal. It points into the evidence.
class RunValues {
 public:
  explicit RunValues(const Evidence& evidence);

  /// Gives a token to each id that occurs more than once.
  void tie_ids(const TraceTree& spans, const LangfuseRecords& langfuse);

  /// Whether the mock will serve this span's call the same counts on the next run.
  [[nodiscard]] bool has_fixed_counts(const TreeNode& node) const {
    return fixed_spans_.contains({std::string(node.trace_id), std::string(node.id)});
  }

  /// The id itself if the mock fixed it, or else its token, if it has one.
  [[nodiscard]] std::optional<std::string> written_id(const Json& value) const;

 private:
  void fix_served(const CallPairing& pairing);

  /// By trace id and span id.
  std::set<std::pair<std::string, std::string>> fixed_spans_;
  std::set<std::string_view> fixed_ids_;
  std::map<std::string, std::string, std::less<>> tokens_;
};

/// Whether an attribute or a member of JSON text is an id, by schema/rules/record.yaml.
bool is_id_key(std::string_view key);

/// Whether the attribute holds a model's answer as JSON text, which has the ids of its tool calls.
bool is_answer_key(std::string_view key);

}  // namespace conform::record
