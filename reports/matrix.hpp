#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/results/results.hpp"

namespace conform::reports {

/// Several implementations side by side, by suite and case. It points into the runs.
struct Matrix {
  struct Row {
    std::string id;
    /// For each run, its result, or null if it did not have the case.
    std::vector<const CaseResult*> results;

    [[nodiscard]] bool all_pass() const;
  };

  struct Suite {
    std::string name;
    std::vector<Row> rows;

    /// As in "12/15": how many of a run's cases here have the verdict `pass`.
    [[nodiscard]] std::string score(std::size_t column) const;
  };

  /// Each run's engine and version, with its number if another run has the same.
  std::vector<std::string> columns;
  std::vector<Suite> suites;
};

Matrix matrix_of(std::span<const RunResults> runs);

/// Rows of cells, the first of which is the heading.
using Table = std::vector<std::vector<std::string>>;

/// A row for each suite, with each run's score.
Table suite_table(const Matrix& matrix);
/// A row for each case that some run does not pass, with each run's verdict.
Table case_table(const Matrix& matrix);
/// A row for each feature that a run's adapter lacks, as `rank_missing_features` orders them.
Table feature_table(const RunResults& results);

}  // namespace conform::reports
