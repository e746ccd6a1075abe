#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace conform {

/// How many letters must be added, dropped or replaced to turn one name into the other.
std::size_t edit_distance(std::string_view left, std::string_view right);

/// The known name that is nearest to a misspelt one, or an empty string when there is none.
std::string nearest_name(std::string_view written, const std::vector<std::string_view>& known);

/// Whether `written` is `known`, or is one slip from it: a letter added, dropped or replaced, or
/// two swapped. A word of under four letters, a first letter or a digit that differs makes another
/// name.
bool one_slip_from(std::string_view written, std::string_view known);

/// Whether `written` is the short, lower-case word `known` with a slip of the hand: another case,
/// its letters out of order, or one letter wrong, though not the first.
bool misspells(std::string_view written, std::string_view known);

}  // namespace conform
