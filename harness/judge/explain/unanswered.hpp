#pragma once

#include <string_view>

namespace conform::judge {

// What a mismatch has observed when the evidence gave no value to compare with the written one.

/// Starts the complaint of a query that stopped, or of a reader that met a value of the wrong type.
inline constexpr std::string_view unreadable_evidence = "evidence that it cannot read: ";

/// A query had no output.
inline constexpr std::string_view nothing_selected = "nothing to judge";

}  // namespace conform::judge
