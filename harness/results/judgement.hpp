#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "harness/results/mismatch.hpp"

namespace conform {

/// A line of the expected and observed trees, drawn as one. The lines of either side alone are
/// exactly that tree, with siblings in the order observed.
struct TreeLine {
  enum class Mark : std::uint8_t {
    same,      ///< Nothing is wrong with it.
    changed,   ///< It has a field that differs.
    missing,   ///< Expected only.
    extra,     ///< Observed only.
    expected,  ///< Expected here, and observed under another parent.
    moved,     ///< Observed here, and expected under another parent.
  };

  /// The trees that have it at this place. What lies below a moved span has a line in each, and
  /// what the fixture does not speak of is only observed.
  enum class Sides : std::uint8_t { both, expected, observed };

  int depth = 0;
  std::string label;
  Mark mark = Mark::same;
  /// The fixture's line, or 0 for what was only observed.
  int line = 0;
  Sides sides = Sides::both;
  /// The label on the expected side, if that is another.
  std::string written;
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
