#pragma once

#include <algorithm>
#include <string_view>

namespace conform {

/// The row of a short table that has this `name`, or the table's end. No row's name may be empty.
/// The first letter spares most other rows a call to compare them.
template <typename Rows>
auto find_named(const Rows& rows, std::string_view name) {
  return std::ranges::find_if(rows, [name](const auto& row) {
    return row.name.size() == name.size() && row.name.front() == name.front() && row.name == name;
  });
}

}  // namespace conform
