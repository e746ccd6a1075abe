#pragma once

#include <array>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "harness/explore/expected.hpp"

namespace conform::explore {

/// A shape as an ordinary fixture of one case.
struct Document {
  Json fixture;
  /// As in `Expected`.
  std::array<std::vector<Role>, 3> roles;
};

/// For a normalised shape.
Document write_document(const Shape& shape);

}  // namespace conform::explore
