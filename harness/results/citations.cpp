#include "harness/results/citations.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <re2/re2.h>

#include "harness/base/text.hpp"
#include "harness/fixture/yaml.hpp"

namespace conform {
namespace {

/// Citations only help a reader, so a file that cannot be read again, such as a pipe, has none.
std::string text_or_nothing(const std::filesystem::path& file) {
  try {
    std::error_code unreadable;
    return std::filesystem::is_regular_file(file, unreadable) ? fixture::read_text(file) : "";
  } catch (const fixture::Error&) {
    return "";
  }
}

/// The list in which a companion says what it tests, or else all of it.
std::string_view citing_part(std::string_view companion) {
  static const RE2 list(R"((?s)Spec sections exercised:\**(.*?)(?:\n\r?\n(?:\*\*|#)|$))");
  std::string_view part;
  return RE2::PartialMatch(companion, list, &part) && part.find("§") != std::string_view::npos
             ? part
             : companion;
}

/// The index of a case's first line, counting the comments just above it.
std::size_t start_of_case(const std::vector<std::string>& lines, const CaseResult& result) {
  static const RE2 comment(R"(\s+#.*)");
  auto start = std::min(lines.size(), static_cast<std::size_t>(result.position.line - 1));
  while (start > 0 && RE2::FullMatch(lines[start - 1], comment)) {
    --start;
  }
  return start;
}

}  // namespace

std::vector<std::string> cited_sections(std::string_view text, const std::string& suite) {
  static const RE2 citation(R"(§+ ?(\d+(?:\.\d+)*))");
  static const RE2 capability(
      R"((conformance-adapter|graph-engine|harness(?:-chat)?|llm-provider|observability|)"
      R"(pipeline-utilities|prompt-management|retrieval-provider|sessions|suspension)[\s#*`(]*$)");
  static const RE2 continuation(R"(-|[\s#*,/–]*(?:and|or|to)?[\s#*]*)");
  constexpr std::size_t longest_lead = 40;
  std::vector<std::string> sections;
  std::string owner = suite;
  for (std::size_t at = 0; (at = text.find("§")) != std::string_view::npos;) {
    const std::string_view gap = text.substr(0, at);
    text.remove_prefix(at);
    std::string number;
    if (!RE2::Consume(&text, citation, &number)) {
      text.remove_prefix(1);
      continue;
    }
    if (!RE2::PartialMatch(gap.substr(at - std::min(at, longest_lead)), capability, &owner) &&
        !RE2::FullMatch(gap, continuation)) {
      owner = suite;
    }
    if (std::string section = join({owner, number}, " §");
        std::ranges::count(sections, section) == 0) {
      sections.push_back(std::move(section));
    }
  }
  return sections;
}

void add_citations(std::span<CaseResult> cases_of_file) {
  const CaseResult& first = cases_of_file.front();
  const std::string companion = std::filesystem::path(first.file).replace_extension(".md");
  if (const std::string prose = text_or_nothing(companion); !prose.empty()) {
    const std::vector<std::string> sections = cited_sections(citing_part(prose), first.suite);
    for (CaseResult& result : cases_of_file) {
      result.companion = companion;
      result.sections = sections;
    }
    return;
  }
  const std::string text = text_or_nothing(first.file);
  if (text.find("§") == std::string::npos) {
    return;
  }
  const std::vector<std::string> lines = split_lines(text);
  const auto part = [&](std::size_t from, std::size_t to) {
    const auto taken = std::span(lines).subspan(from, std::max(from, to) - from);
    return join({taken.begin(), taken.end()}, "\n");
  };
  const std::string head = part(0, start_of_case(lines, first));
  std::size_t end = lines.size();
  for (auto result = cases_of_file.rbegin(); result != cases_of_file.rend(); ++result) {
    const std::size_t start = start_of_case(lines, *result);
    result->sections = cited_sections(part(start, std::exchange(end, start)), result->suite);
    if (result->sections.empty()) {
      result->sections = cited_sections(head, result->suite);
    }
  }
}

}  // namespace conform
