#include "reports/matrix.hpp"

#include <algorithm>
#include <format>
#include <map>

#include "harness/base/text.hpp"

namespace conform::reports {
namespace {

constexpr std::string_view not_run = "–";

Table table_headed(const std::string& corner, const Matrix& matrix) {
  Table table(1, matrix.columns);
  table.front().insert(table.front().begin(), corner);
  return table;
}

}  // namespace

bool Matrix::Row::all_pass() const {
  return std::ranges::all_of(results, [](const CaseResult* result) {
    return result != nullptr && result->verdict == Verdict::pass;
  });
}

Change Matrix::Row::change() const {
  return results.size() < 2 ? Change::none : change_between(results.end()[-2], results.back());
}

bool Matrix::Row::rewritten() const {
  return results.size() >= 2 && was_rewritten(results.end()[-2], results.back());
}

std::size_t Matrix::count(Change change) const {
  std::size_t sum = 0;
  for (const Suite& suite : suites) {
    sum += static_cast<std::size_t>(std::ranges::count(suite.rows, change, &Row::change));
  }
  return sum;
}

std::string Matrix::Suite::score(std::size_t column) const {
  VerdictCounts counts;
  for (const Row& row : rows) {
    if (row.results[column] != nullptr) {
      counts.add(row.results[column]->verdict);
    }
  }
  return counts.total() == 0 ? std::string(not_run)
                             : std::format("{}/{}", counts.of(Verdict::pass), counts.total());
}

Matrix matrix_of(std::span<const RunResults> runs) {
  Matrix matrix;
  // Runs keep their fixtures in different places, so cases are paired by id. Those that share an
  // id within a run are paired in order, and never share a row.
  std::map<std::string, std::map<std::pair<std::string, int>, Matrix::Row>> suites;
  for (std::size_t column = 0; column < runs.size(); ++column) {
    const std::string engine = runs[column].title();
    const bool alone = std::ranges::count(runs, engine, &RunResults::title) == 1;
    matrix.columns.push_back(alone ? engine : std::format("{} (run {})", engine, column + 1));
    std::map<std::string, int> seen;
    for (const CaseResult& result : runs[column].cases) {
      const int occurrence = ++seen[result.id()];
      Matrix::Row& row = suites[result.suite][{result.id(), occurrence}];
      row.id = occurrence == 1 ? result.id() : std::format("{} ({})", result.id(), result.file);
      row.results.resize(runs.size());
      row.results[column] = &result;
    }
  }
  for (auto& [name, rows] : suites) {
    Matrix::Suite& suite = matrix.suites.emplace_back(name);
    for (auto& [key, row] : rows) {
      suite.rows.push_back(std::move(row));
    }
  }
  return matrix;
}

std::string change_sentence(const Matrix& matrix) {
  std::vector<std::string> parts;
  for (const Change change :
       {Change::regressed, Change::fixed, Change::changed, Change::added, Change::removed}) {
    if (const std::size_t count = matrix.count(change); count > 0 || change <= Change::fixed) {
      parts.push_back(std::format("{} {}", count, name_of(change)));
    }
  }
  return std::format("From {} to {}: {}.", matrix.columns.end()[-2], matrix.columns.back(),
                     join(parts, ", "));
}

Table suite_table(const Matrix& matrix) {
  Table table = table_headed("Suite (cases passed)", matrix);
  for (const Matrix::Suite& suite : matrix.suites) {
    std::vector<std::string>& cells = table.emplace_back(1, suite.name);
    for (std::size_t column = 0; column < matrix.columns.size(); ++column) {
      cells.push_back(suite.score(column));
    }
  }
  return table;
}

Table case_table(const Matrix& matrix, bool all_faults) {
  std::vector<const Matrix::Row*> rows;
  for (const Matrix::Suite& suite : matrix.suites) {
    for (const Matrix::Row& row : suite.rows) {
      if (row.change() != Change::none || row.rewritten() || (all_faults && !row.all_pass())) {
        rows.push_back(&row);
      }
    }
  }
  std::ranges::stable_sort(rows, {}, &Matrix::Row::change);
  Table table = table_headed(all_faults ? "Case (not passed by all)" : "Case", matrix);
  table.front().emplace_back("Change");
  for (const Matrix::Row* row : rows) {
    std::vector<std::string>& cells = table.emplace_back(1, row->id);
    for (const CaseResult* result : row->results) {
      cells.emplace_back(result != nullptr ? name_of(result->verdict) : not_run);
    }
    std::string& change = cells.emplace_back(name_of(row->change()));
    if (row->rewritten()) {
      change += change.empty() ? "its text changed" : " (its text changed)";
    }
  }
  return table;
}

Table feature_table(const RunResults& results) {
  Table table{{"Missing feature", "Cases it unlocks", "Cases that need it"}};
  for (const MissingFeature& feature : rank_missing_features(results.cases)) {
    table.push_back(
        {feature.name, std::to_string(feature.unlocks), std::to_string(feature.needed_by)});
  }
  return table;
}

}  // namespace conform::reports
