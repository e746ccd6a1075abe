#include "reports/table.hpp"

#include <algorithm>
#include <format>
#include <functional>

#include "harness/base/characters.hpp"

namespace conform::reports {

Table verdict_table(const std::string& heading, const std::map<std::string, VerdictCounts>& rows) {
  Table table{{heading}};
  table.front().insert(table.front().end(), verdict_names.begin(), verdict_names.end());
  for (const auto& [name, verdicts] : rows) {
    std::vector<std::string>& row = table.emplace_back(1, name);
    for (const std::size_t count : verdicts.counts) {
      row.push_back(count > 0 ? std::to_string(count) : "");
    }
  }
  return table;
}

void list_table(Table table, Lines& lines, std::size_t most_rows) {
  if (table.size() < 2) {
    return;
  }
  const std::size_t more = table.size() - 2 > most_rows ? table.size() - 1 - most_rows : 0;
  table.resize(table.size() - more);
  const auto width = [](const std::string& cell) {
    return static_cast<std::size_t>(
        std::ranges::count_if(printable(cell), std::not_fn(continues_character)));
  };
  std::vector<std::size_t> widths(table.front().size());
  for (const std::vector<std::string>& row : table) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width(row[column]));
    }
  }
  for (const std::vector<std::string>& row : table) {
    std::string text = row.front();
    for (std::size_t column = 1; column < row.size(); ++column) {
      text += std::string(widths[column - 1] - width(row[column - 1]) + 2, ' ') + row[column];
    }
    text.erase(text.find_last_not_of(' ') + 1);
    lines.emplace_back(&row == table.data() ? Tone::strong : Tone::plain, text);
  }
  if (more > 0) {
    lines.emplace_back(Tone::plain, std::format("… and {} more", more));
  }
  lines.emplace_back(Tone::plain, "");
}

}  // namespace conform::reports
