#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "harness/results/results.hpp"

namespace conform {

/// What became of a case from one run to another, the most pressing first.
enum class Change : std::uint8_t { regressed, fixed, changed, added, removed, none };

/// In the order of the enumerators.
inline constexpr std::array<std::string_view, 6> change_names{"regressed", "fixed",   "changed",
                                                              "added",     "removed", ""};

inline std::string_view name_of(Change change) {
  return change_names.at(static_cast<std::size_t>(change));
}

/// Either result is nullptr if its run did not have the case.
Change change_between(const CaseResult* before, const CaseResult* after);

/// Whether both runs had the case, and know that they read different texts of it.
bool was_rewritten(const CaseResult* before, const CaseResult* after);

}  // namespace conform
