#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "adapter/protocol/json.hpp"

namespace conform::record {

/// A list of schema/rules/record.yaml.
std::vector<std::string> record_table(std::string_view list);

/// One pattern for the keys that such a list describes.
std::string key_expression(std::string_view list);

/// The kinds of payload that some mappings do not hold, which a recording asserts so that it fails
/// once their capture is switched on.
class AbsentPayloads {
 public:
  /// Strikes out each kind that a key of the mapping has.
  void see(const Json& mapping);

  /// Sets `entry[key]` to a list with one pattern for the keys of the kinds that are left, if any.
  void write(Json& entry, const char* key) const;

  /// Whether `write` made this entry, which a new recording then replaces.
  static bool wrote(const Json& entry);

 private:
  /// Indexes into the table's `payloads`.
  std::set<int> seen_;
};

}  // namespace conform::record
