#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/baseline/pin.hpp"
#include "harness/results/results.hpp"

namespace conform {

/// The texts of a mismatch that a pin may match.
struct PinnableTexts {
  explicit PinnableTexts(const Mismatch& mismatch, double seconds = 0);

  /// How long the mismatch's case took.
  double case_seconds;
  std::string path;
  /// Each is whole first, and then as reports print it, if that differs.
  std::vector<std::string> expected;
  std::vector<std::string> observed;
};

/// A mismatch that a baseline excuses.
struct Excuse {
  Pin path;
  Pin observed;
  std::optional<Pin> expected;
  int line = 0;

  [[nodiscard]] bool matches(const PinnableTexts& texts) const;
};

/// The `{path, observed}` that excuses one of a case's findings on the next run too.
Json excuse_for(std::span<const Finding> findings, std::size_t index);

}  // namespace conform
