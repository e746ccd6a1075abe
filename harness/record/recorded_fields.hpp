#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "harness/record/run_values.hpp"
#include "harness/telemetry/trace_tree.hpp"

namespace conform::record {

/// Decides what a recording says of one span, observation or trace, by schema/rules/record.yaml.
class FieldRecorder {
 public:
  explicit FieldRecorder(const RunValues& values) : values_(values) {}

  /// An entry for a span or observation, without its children.
  Json entry_for(const TreeNode& node);
  Json trace_entry(const Trace& trace);

 private:
  enum class Treatment : std::uint8_t {
    left_out,
    name,
    literal,
    amount,
    id,
    indexed_id,
    answer,
    token
  };

  static Treatment treatment_by_table(const std::string& key);
  Treatment treatment_of(const std::string& key);
  Json span_entry(const TreeNode& node);
  Json langfuse_entry(const Json& fields, Role role);
  Json observation_entry(const TreeNode& node);
  void add_attributes(const TreeNode& node, Json& entry);
  [[nodiscard]] Json id_of(const Json& value) const;
  [[nodiscard]] Json ids_in(const Json& answer) const;
  Json literal_of(const Json& value, Treatment treatment);
  const std::string& stable(const std::string& text, std::vector<std::string> names);

  const RunValues& values_;
  std::unordered_map<std::string, Treatment> treatments_;
  std::map<std::pair<std::string, std::vector<std::string>>, std::string> stable_texts_;
};

}  // namespace conform::record
