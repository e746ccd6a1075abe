#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "harness/telemetry/trace_tree.hpp"

namespace conform::record {

/// Decides what a recording says of one span, observation or trace, by schema/rules/record.yaml.
class FieldRecorder {
 public:
  /// An entry for a span or observation, without its children.
  Json entry_for(const TreeNode& node);
  /// The same from the fields of a Langfuse trace or observation.
  Json langfuse_entry(const Json& fields, Role role = Role::other);

 private:
  enum class Treatment : std::uint8_t { left_out, name, literal, token };

  static Treatment treatment_by_table(const std::string& key);
  Treatment treatment_of(const std::string& key);
  Json span_entry(const TreeNode& node);
  Json attributes_entry(const Json& attributes);
  Json literal_of(const Json& value, Treatment treatment);
  const std::string& stable(const std::string& text, std::vector<std::string> names);

  std::unordered_map<std::string, Treatment> treatments_;
  std::map<std::pair<std::string, std::vector<std::string>>, std::string> stable_texts_;
};

}  // namespace conform::record
