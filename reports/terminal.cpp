#include "reports/terminal.hpp"

#include <algorithm>
#include <array>
#include <format>

#include <unistd.h>

#include "harness/base/text.hpp"
#include "reports/matrix.hpp"

namespace conform::reports {
namespace {

/// A new implementation lacks the same few features in hundreds of cases. The ranking says which.
constexpr std::size_t most_unsupported_listed = 5;
constexpr std::size_t most_features_listed = 10;

Tone tone_of(Verdict verdict) {
  if (verdict == Verdict::pass) {
    return Tone::good;
  }
  return passes_gate(verdict) ? Tone::warning : Tone::bad;
}

void list_cases(const RunResults& results, Detail detail, Lines& lines) {
  std::size_t unsupported = 0;
  for (const CaseResult& result : results.cases) {
    const bool skipped = result.verdict == Verdict::skipped;
    if (detail == Detail::one_screen &&
        ((passes_gate(result.verdict) && !skipped) ||
         (result.verdict == Verdict::unsupported && ++unsupported > most_unsupported_listed))) {
      continue;
    }
    const std::string heading = verdict_label(result) + " " + result.id();
    if (skipped) {
      lines.emplace_back(Tone::quiet, heading + ": " + result.message);
      continue;
    }
    lines.emplace_back(tone_of(result.verdict), heading);
    const Lines explanation = explain(result, detail);
    lines.insert(lines.end(), explanation.begin(), explanation.end());
    if (!explanation.empty()) {
      lines.emplace_back(Tone::plain, "");
    }
  }
  if (unsupported > most_unsupported_listed) {
    lines.emplace_back(Tone::bad, std::format("… and {} more unsupported; --verbose lists them",
                                              unsupported - most_unsupported_listed));
  }
}

void list_table(const Table& table, Lines& lines) {
  const auto width = [](const std::string& cell) {
    const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
    return static_cast<std::size_t>(std::ranges::count_if(printable(cell), starts_character));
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
    lines.emplace_back(&row == table.data() ? Tone::strong : Tone::plain, text);
  }
  lines.emplace_back(Tone::plain, "");
}

void list_missing_features(const RunResults& results, Detail detail, Lines& lines) {
  Table table = feature_table(results);
  if (detail == Detail::one_screen && table.size() > most_features_listed + 2) {
    const std::size_t more = table.size() - 1 - most_features_listed;
    table.resize(most_features_listed + 1);
    table.push_back({std::format("… and {} more", more)});
  }
  if (table.size() > 1) {
    list_table(table, lines);
  }
}

void summarise(const RunResults& results, const std::string& engine, Lines& lines) {
  for (const std::string& note : results.notes) {
    lines.emplace_back(Tone::warning, note);
  }
  lines.emplace_back(
      Tone::strong,
      std::format("{}{}: {} in {:.2f} s: {}", engine,
                  results.shard ? ", shard " + results.shard->text() : "",
                  counted(results.cases.size(), "case"), results.seconds,
                  results.cases.empty() ? "none" : count_verdicts(results.cases).text()));
  lines.emplace_back(Tone::quiet, assertion_sentence(results));
  lines.emplace_back(results.passes_gate() ? Tone::good : Tone::bad, gate_sentence(results));
}

}  // namespace

Lines terminal_report(std::span<const RunResults> runs, Detail detail) {
  Lines lines;
  if (runs.size() == 1) {
    list_cases(runs.front(), detail, lines);
    list_missing_features(runs.front(), detail, lines);
    summarise(runs.front(), runs.front().engine(), lines);
    return lines;
  }
  const Matrix matrix = matrix_of(runs);
  for (const Table& table : {case_table(matrix), suite_table(matrix)}) {
    if (table.size() > 1) {
      list_table(table, lines);
    }
  }
  for (std::size_t column = 0; column < runs.size(); ++column) {
    summarise(runs[column], matrix.columns[column], lines);
  }
  return lines;
}

bool wants_colour(int descriptor) {
  const std::string_view forced = environment_variable("FORCE_COLOR");
  return environment_variable("NO_COLOR").empty() && forced != "0" &&
         (!forced.empty() || (isatty(descriptor) == 1 && environment_variable("TERM") != "dumb"));
}

std::string terminal_text(const Lines& lines, bool colour) {
  // In the order of `Tone`.
  constexpr std::array<std::string_view, 6> renditions{"", "1", "2", "32", "31", "33"};
  std::string text;
  for (const Line& line : lines) {
    const std::string_view rendition = renditions.at(static_cast<std::size_t>(line.tone));
    text += colour && !rendition.empty() ? std::format("\x1b[{}m{}\x1b[0m\n", rendition, line.text)
                                         : line.text + "\n";
  }
  return text;
}

}  // namespace conform::reports
