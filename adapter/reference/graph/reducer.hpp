#pragma once

#include <string_view>

#include "adapter/protocol/json.hpp"

namespace conform::reference {

/// One of the canonical reducers of graph-engine §2, with its parameters.
class Reducer {
 public:
  /// What it takes as an update.
  enum class Takes { anything, mapping, list, list_of_lists, list_of_mappings };

  /// Null gives `last_write_wins`. Throws `reducer_configuration_invalid`.
  explicit Reducer(const Json& declaration);

  /// Merges `update` into `value`. Throws an uncategorised `Error` if either has the wrong shape.
  void apply(Json& value, const Json& update) const;

  std::string_view name() const;
  Takes takes() const;
  /// Whether merging a field's own value into it changes nothing.
  bool survives_round_trip() const;

  struct Kind;

 private:
  const Kind* kind_;
  Json declaration_;
};

}  // namespace conform::reference
