#include "reports/html.hpp"

#include <format>

#include "harness/base/text.hpp"
#include "reports/explanation.hpp"
#include "reports/json.hpp"
#include "reports/matrix.hpp"
#include "schema/embedded.hpp"

namespace conform::reports {
namespace {

std::string_view asset(const std::string& name) {
  return schema::embedded_files("reports/assets/" + name).at(0).text;
}

/// What the script would otherwise have to work out again: each run's sentences, and for each row
/// the index of its case in each run.
Json page_outline(std::span<const RunResults> runs) {
  const Matrix matrix = matrix_of(runs);
  Json outline = {{"columns", Json::array()}, {"suites", Json::array()}};
  for (std::size_t column = 0; column < runs.size(); ++column) {
    outline["columns"].push_back({{"title", matrix.columns[column]},
                                  {"gate", gate_sentence(runs[column])},
                                  {"assertions", assertion_sentence(runs[column])}});
  }
  outline["changes"] = runs.size() > 1 ? change_sentence(matrix) : "";
  for (const Matrix::Suite& suite : matrix.suites) {
    Json written = {{"name", suite.name}};
    for (std::size_t column = 0; column < runs.size(); ++column) {
      written["scores"].push_back(suite.score(column));
    }
    for (const Matrix::Row& row : suite.rows) {
      Json indexes;
      for (std::size_t column = 0; column < runs.size(); ++column) {
        const CaseResult* result = row.results[column];
        indexes.push_back(result != nullptr ? Json(result - runs[column].cases.data()) : Json());
      }
      written["rows"].push_back({{"id", row.id},
                                 {"cases", std::move(indexes)},
                                 {"change", name_of(row.change())},
                                 {"rewritten", row.rewritten()}});
    }
    outline["suites"].push_back(std::move(written));
  }
  return outline;
}

/// JSON in which nothing can end a script element, or open a comment in one.
std::string script_safe(const std::string& json) {
  std::string safe;
  safe.reserve(json.size());
  for (const char letter : json) {
    if (letter == '<') {
      safe += "\\u003c";
    } else {
      safe += letter;
    }
  }
  return safe;
}

}  // namespace

std::string html_report(std::span<const RunResults> runs) {
  std::vector<std::string> reports;
  for (const RunResults& results : runs) {
    reports.push_back(json_report(results));
  }
  const std::string data = script_safe(std::format(
      R"({{"outline":{},"runs":[{}]}})", json_text(page_outline(runs)), join(reports, ",")));
  const std::string_view style = asset("report.css");
  const std::string script =
      std::format("{}{}{}", asset("elements.js"), asset("case.js"), asset("report.js"));
  return std::vformat(asset("report.html"), std::make_format_args(style, data, script));
}

}  // namespace conform::reports
