#include "reports/terminal.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <set>

#include <unistd.h>

#include "harness/base/text.hpp"
#include "reports/cause_list.hpp"
#include "reports/matrix.hpp"

namespace conform::reports {
namespace {

/// A new implementation lacks the same few features in hundreds of cases. The ranking says which.
constexpr std::size_t most_unsupported_listed = 5;
constexpr std::size_t most_features_listed = 10;
constexpr std::size_t most_skipped_listed = 5;

/// These keep the report of any run to about 150 lines.
constexpr std::size_t lines_for_examples = 95;
constexpr std::size_t lines_for_other_cases = 6;
constexpr std::size_t most_further_causes = 25;

Tone tone_of(Verdict verdict) {
  if (verdict == Verdict::pass) {
    return Tone::good;
  }
  return passes_gate(verdict) ? Tone::warning : Tone::bad;
}

void append(const Lines& more, Lines& lines) {
  lines.insert(lines.end(), more.begin(), more.end());
}

Lines case_lines(const CaseResult& result, Detail detail) {
  const std::string heading = verdict_label(result) + " " + result.id();
  if (result.verdict == Verdict::skipped) {
    return {{Tone::quiet, heading + ": " + result.message}};
  }
  Lines lines{{tone_of(result.verdict), heading}};
  append(explain(result, detail), lines);
  return lines;
}

void list_case(const CaseResult& result, Detail detail, Lines& lines) {
  const Lines added = case_lines(result, detail);
  append(added, lines);
  if (added.size() > 1) {
    lines.emplace_back(Tone::plain, "");
  }
}

Line cause_heading(const SharedCause& cause) {
  return {Tone::strong,
          std::format("{}: {}", counted(cause.cases.size(), "case"), title_of(cause))};
}

/// Each cause with an example while there is room, and then a line for each.
void list_causes(const std::vector<SharedCause>& causes, Lines& lines) {
  std::set<const CaseResult*> shown;
  auto cause = causes.begin();
  for (; cause != causes.end(); ++cause) {
    const CaseResult& example = *cause->cases.front();
    const bool is_new = shown.insert(&example).second;
    if (!is_new && cause->cases.size() == 1) {
      continue;
    }
    Lines block = is_new ? case_lines(example, Detail::one_screen)
                         : Lines{{Tone::plain, "  as in " + example.id() + ", above"}};
    if (cause->cases.size() > 1) {
      block.insert(block.begin(), cause_heading(*cause));
      append(other_cases(*cause, lines_for_other_cases), block);
    }
    if (!lines.empty() && lines.size() + block.size() > lines_for_examples) {
      break;
    }
    append(block, lines);
    lines.emplace_back(Tone::plain, "");
  }
  if (cause != causes.end()) {
    const std::span further(cause, causes.end());
    lines.emplace_back(Tone::bad, counted(further.size(), "more cause") +
                                      "; --verbose and --html have every case:");
    list_table(cause_table(further), lines, most_further_causes);
  }
}

/// The first few cases with a verdict, as far as there is room.
void list_some(const RunResults& results, Verdict verdict, std::size_t most, Lines& lines) {
  std::size_t listed = 0;
  for (const CaseResult& result : results.cases) {
    if (result.verdict == verdict && listed < most && lines.size() < lines_for_examples) {
      list_case(result, Detail::one_screen, lines);
      ++listed;
    }
  }
  if (const std::size_t more = count_verdicts(results.cases).of(verdict) - listed; more > 0) {
    lines.emplace_back(tone_of(verdict), std::format("… and {} {}{}; --verbose lists them", more,
                                                     listed > 0 ? "more " : "", name_of(verdict)));
  }
}

void list_run(const RunResults& results, Detail detail, Lines& lines) {
  const std::vector<SharedCause> causes = causes_of(results.cases);
  if (detail == Detail::one_screen) {
    list_causes(causes, lines);
    list_some(results, Verdict::unsupported, most_unsupported_listed, lines);
    list_some(results, Verdict::skipped, most_skipped_listed, lines);
    list_table(feature_table(results), lines, most_features_listed);
    return;
  }
  for (const CaseResult& result : results.cases) {
    list_case(result, detail, lines);
  }
  for (const SharedCause& cause : causes) {
    if (cause.cases.size() > 1) {
      lines.push_back(cause_heading(cause));
      lines.emplace_back(Tone::plain, "  as in " + cause.cases.front()->id() + ", above");
      append(other_cases(cause, cause.cases.size()), lines);
      lines.emplace_back(Tone::plain, "");
    }
  }
  list_table(feature_table(results), lines);
}

Line change_line(const Matrix& matrix) {
  return {matrix.count(Change::regressed) > 0 ? Tone::bad : Tone::good, change_sentence(matrix)};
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
  if (const std::string checked = assertion_sentence(results); !checked.empty()) {
    lines.emplace_back(Tone::quiet, checked);
  }
  lines.emplace_back(results.passes_gate() ? Tone::good : Tone::bad, gate_sentence(results));
}

}  // namespace

Lines terminal_report(std::span<const RunResults> runs, Detail detail) {
  Lines lines;
  if (runs.size() == 1) {
    list_run(runs.front(), detail, lines);
    summarise(runs.front(), runs.front().title(), lines);
    return lines;
  }
  const Matrix matrix = matrix_of(runs);
  list_table(case_table(matrix), lines);
  list_table(suite_table(matrix), lines);
  for (std::size_t column = 0; column < runs.size(); ++column) {
    summarise(runs[column], matrix.columns[column], lines);
  }
  lines.push_back(change_line(matrix));
  return lines;
}

Lines difference_report(std::span<const RunResults> runs, Detail detail) {
  const Matrix matrix = matrix_of(runs);
  RunResults regressions;
  for (const Matrix::Suite& suite : matrix.suites) {
    for (const Matrix::Row& row : suite.rows) {
      if (row.change() == Change::regressed) {
        regressions.cases.push_back(*row.results.back());
      }
    }
  }
  Lines lines;
  list_run(regressions, detail, lines);
  list_table(case_table(matrix, false), lines);
  lines.push_back(change_line(matrix));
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
