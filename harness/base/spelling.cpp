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

bool one_slip_from(std::string_view written, std::string_view known) {
  constexpr std::string_view separators = "._";
  constexpr std::size_t shortest_word = 4;
  const auto at =
      static_cast<std::size_t>(std::ranges::mismatch(written, known).in2 - known.begin());
  const std::string_view ours = written.substr(at);
  const std::string_view theirs = known.substr(at);
  const std::size_t word_start = known.substr(0, at).find_last_of(separators) + 1;
  const std::size_t word_end = std::min(known.find_first_of(separators, at), known.size());
  const bool swapped = ours.size() > 1 && ours.size() == theirs.size() && ours[0] == theirs[1] &&
                       ours[1] == theirs[0] && ours.substr(2) == theirs.substr(2);
  const bool new_first_letter = at == word_start && ours.size() == theirs.size();
  const bool numbered = !ours.empty() && absl::ascii_isdigit(ours[0]);
  return written == known || swapped ||
         (word_end - word_start >= shortest_word && !new_first_letter && !numbered &&
          ours.size() <= theirs.size() + 1 && edit_distance(ours, theirs) == 1);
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
