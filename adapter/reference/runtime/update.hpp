#pragma once

#include <string>
#include <vector>

#include "adapter/protocol/json.hpp"

namespace conform::reference {

/// A partial update: writes that go through the reducers in order. Instances and branches can
/// write one field several times.
struct Update {
  struct Write {
    std::string field;
    Json value;
  };

  /// One write for each member of an object.
  static Update of(const Json& object);

  /// Replaces whatever was written to `field`.
  void set(const std::string& field, Json value);
  /// The last value written to `field`, or null if there is none.
  const Json* find(const std::string& field) const;
  /// An object with each field's last value.
  Json as_object() const;

  std::vector<Write> writes;
};

}  // namespace conform::reference
