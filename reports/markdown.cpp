#include "reports/markdown.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "harness/base/text.hpp"
#include "reports/cause_list.hpp"
#include "reports/explanation.hpp"
#include "reports/matrix.hpp"

namespace conform::reports {
namespace {

/// GitHub drops a job summary of more than 1 MiB.
constexpr std::size_t most_markdown_bytes = 900'000;
constexpr std::size_t longest_code_span = 300;
/// Later causes get no example.
constexpr std::size_t most_explained = 30;

/// More backticks than the text has in a row, so that nothing in it can end the code.
std::string fence_for(std::string_view text, std::size_t least) {
  std::string fence(least, '`');
  while (text.find(fence) != std::string_view::npos) {
    fence += '`';
  }
  return fence;
}

/// Only as code is text safe from being read as markup, a link, a mention or an emoji.
std::string code_span(std::string_view raw) {
  const std::string text = printable(abridged(raw, longest_code_span));
  const std::string fence = fence_for(text, 1);
  const std::string_view padding = fence.size() > 1 || text.empty() ? " " : "";
  return std::format("{0}{1}{2}{1}{0}", fence, padding, text);
}

/// Text that is the report's own: a number, a verdict or a heading. It needs no code span.
bool is_plain_cell(std::string_view cell) {
  return std::ranges::all_of(cell, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view(" /()").find(static_cast<char>(letter)) != std::string_view::npos;
  });
}

/// Gathers blocks until the document is full.
class MarkdownDocument {
 public:
  void add(const std::string& block) {
    full_ = full_ || text_.size() + block.size() > most_markdown_bytes;
    text_ += full_ ? "" : block;
  }

  void add_table(const Table& table) {
    if (table.size() < 2) {
      return;
    }
    for (const std::vector<std::string>& row : table) {
      std::string line = "|";
      std::string rule = "|";
      for (const std::string& cell : row) {
        line += ' ';
        for (const char letter : is_plain_cell(cell) ? cell : code_span(cell)) {
          line += letter == '|' ? std::string("\\|") : std::string(1, letter);
        }
        line += " |";
        rule += "---|";
      }
      add(line + "\n" + (&row == table.data() ? rule + "\n" : ""));
    }
    add("\n");
  }

  [[nodiscard]] std::string text() const {
    return full_ ? text_ + "\nThe rest is left out, to fit a job summary. `--html` has it all.\n"
                 : text_;
  }

 private:
  std::string text_;
  bool full_ = false;
};

Table verdicts_by_suite(const RunResults& results) {
  std::map<std::string, VerdictCounts> suites;
  for (const CaseResult& result : results.cases) {
    suites[result.suite].add(result.verdict);
  }
  return verdict_table("Suite", suites);
}

void add_summary(const RunResults& results, const std::string& engine, MarkdownDocument& document) {
  document.add(std::format("## {} conform: {}{}\n\n**{}** {}: {}. {}\n\n",
                           results.passes_gate() ? "✅" : "❌", code_span(engine),
                           results.shard ? ", shard " + results.shard->text() : "",
                           gate_sentence(results), counted(results.cases.size(), "case"),
                           count_verdicts(results.cases).text(), assertion_sentence(results)));
  for (const std::string& note : results.notes) {
    document.add("Note: " + code_span(note) + "\n\n");
  }
}

void add_failures(const RunResults& results, MarkdownDocument& document) {
  const std::vector<SharedCause> causes = causes_of(results.cases);
  if (causes.size() > 1) {
    document.add_table(cause_table(causes));
  }
  std::set<const CaseResult*> explained;
  for (const SharedCause& cause : causes) {
    const CaseResult& example = *cause.cases.front();
    if (explained.size() == most_explained || !explained.insert(&example).second) {
      continue;
    }
    const std::string body = plain_text(explain(example, Detail::one_screen)) +
                             plain_text(other_cases(cause, cause.cases.size()));
    const std::string shared =
        std::format("{} have this cause: {}\n\n", counted(cause.cases.size(), "case"),
                    code_span(title_of(cause)));
    document.add(std::format("### {0} {1}\n\n{4}{2}text\n{3}{2}\n\n", verdict_label(example),
                             code_span(example.id()), fence_for(body, 3), body,
                             cause.cases.size() > 1 ? shared : ""));
  }
  document.add_table(feature_table(results));
  Table others{{"Case", "Verdict", "Why"}};
  for (const bool unsupported : {false, true}) {
    for (const CaseResult& result : results.cases) {
      if (!passes_gate(result.verdict) && !explained.contains(&result) &&
          (result.verdict == Verdict::unsupported) == unsupported) {
        others.push_back({result.id(), std::string(name_of(result.verdict)), gist(result)});
      }
    }
  }
  document.add_table(others);
}

}  // namespace

std::string markdown_report(std::span<const RunResults> runs) {
  MarkdownDocument document;
  if (runs.size() == 1) {
    add_summary(runs.front(), runs.front().title(), document);
    document.add_table(verdicts_by_suite(runs.front()));
    add_failures(runs.front(), document);
    if (const Table sections = section_table(runs.front()); sections.size() > 2) {
      document.add("<details><summary>By section of the spec</summary>\n\n");
      document.add_table(sections);
      document.add("</details>\n");
    }
    return document.text();
  }
  const Matrix matrix = matrix_of(runs);
  for (std::size_t column = 0; column < runs.size(); ++column) {
    add_summary(runs[column], matrix.columns[column], document);
  }
  document.add("## Side by side\n\n" + code_span(change_sentence(matrix)) + "\n\n");
  document.add_table(suite_table(matrix));
  document.add_table(case_table(matrix));
  return document.text();
}

}  // namespace conform::reports
