#include "harness/base/spelling.hpp"

#include <algorithm>
#include <numeric>

#include <absl/strings/ascii.h>

namespace conform {

std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : left) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == right[at - 1] ? 0 : 1);
      diagonal = row[at];
      row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

std::string nearest_name(std::string_view written, const std::vector<std::string_view>& known) {
  // No name is this long, and the distance costs the product of the lengths.
  written = written.substr(0, 200);
  const auto distance = [&](std::string_view name) { return edit_distance(written, name); };
  return known.empty() ? "" : std::string(std::ranges::min(known, {}, distance));
}

bool misspells(std::string_view written, std::string_view known) {
  if (written == known || written.empty() || written.size() > known.size() + 1) {
    return false;
  }
  const std::string lowered = absl::AsciiStrToLower(written);
  return std::ranges::is_permutation(lowered, known) ||
         (known.starts_with(lowered.front()) && edit_distance(lowered, known) <= 1);
}

}  // namespace conform
