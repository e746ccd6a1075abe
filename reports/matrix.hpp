#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/results/change.hpp"
#include "reports/table.hpp"

namespace conform::reports {

/// Several implementations side by side, by suite and case. It points into the runs.
struct Matrix {
  struct Row {
    std::string id;
    /// For each run, its result, or null if it did not have the case.
    std::vector<const CaseResult*> results;

    [[nodiscard]] bool all_pass() const;
    /// From the run before the last to the last.
    [[nodiscard]] Change change() const;
    /// Whether those two read different texts of the case.
    [[nodiscard]] bool rewritten() const;
  };

  struct Suite {
    std::string name;
    std::vector<Row> rows;

    /// As in "12/15": how many of a run's cases here have the verdict `pass`.
    [[nodiscard]] std::string score(std::size_t column) const;
  };

  /// Each run's title, with its number if another run has the same.
  std::vector<std::string> columns;
  std::vector<Suite> suites;

  [[nodiscard]] std::size_t count(Change change) const;
};

Matrix matrix_of(std::span<const RunResults> runs);

/// How many cases had each change, as in "From a to b: 5 regressed, 71 fixed."
std::string change_sentence(const Matrix& matrix);

/// A row for each suite, with each run's score.
Table suite_table(const Matrix& matrix);
/// A row for each case that changed or was rewritten, regressions first, with each run's verdict.
/// With `all_faults`, the others that some run does not pass follow.
Table case_table(const Matrix& matrix, bool all_faults = true);
/// A row for each feature that a run's adapter lacks, as `rank_missing_features` orders them.
Table feature_table(const RunResults& results);

}  // namespace conform::reports
