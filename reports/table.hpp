#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/results/results.hpp"
#include "reports/line.hpp"

namespace conform::reports {

/// Rows of cells, the first of which is the heading.
using Table = std::vector<std::vector<std::string>>;

/// A row for each name, and a column for each verdict.
Table verdict_table(const std::string& heading, const std::map<std::string, VerdictCounts>& rows);

/// Adds the table in aligned columns and a blank line, or nothing if it has only its heading. Rows
/// past `most_rows` are counted in a last one.
void list_table(Table table, Lines& lines, std::size_t most_rows = std::string::npos);

}  // namespace conform::reports
