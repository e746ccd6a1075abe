#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "harness/explore/oracle.hpp"

namespace conform::explore {

/// What an engine shows of an invocation. `none` stands for the case as a whole.
enum class Surface : std::uint8_t { spans, observations, events, none };

/// The `expected` block of a fixture. Its `observers` are named for the type that each collects.
struct Expected {
  Json block;
  /// For each surface, what its entries stand for, in the order written. A Langfuse trace is the
  /// first of its entries.
  std::array<std::vector<Role>, 3> roles;
};

Expected write_expected(const Shape& shape, const Happening& invocation);

}  // namespace conform::explore
