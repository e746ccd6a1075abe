#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/results/mismatch.hpp"

namespace conform {

/// A line of the expected and observed trees, drawn as one.
struct TreeLine {
  enum class Mark : std::uint8_t {
    same,      ///< In both trees.
    changed,   ///< In both, with a field that differs.
    missing,   ///< Expected only.
    extra,     ///< Observed only.
    expected,  ///< Expected here, and observed under another parent.
    moved,     ///< Observed here, and expected under another parent.
  };

  int depth = 0;
  std::string label;
  Mark mark = Mark::same;
  /// The fixture's line, or 0 for what was only observed.
  int line = 0;
};

struct TreeDrawing {
  /// The assertion, such as `span_tree`.
  std::string title;
  /// In depth-first order.
  std::vector<TreeLine> lines;
};

struct ClaimCounts {
  std::size_t queried = 0;
  std::size_t implied = 0;
  std::size_t unobservable = 0;
};

/// The case passes when there is no mismatch.
struct Judgement {
  std::vector<Mismatch> mismatches;
  /// One for each tree assertion that failed.
  std::vector<TreeDrawing> trees;
  std::size_t assertions = 0;
  ClaimCounts claims;
};

}  // namespace conform
