#include "reports/cause_list.hpp"

#include <algorithm>
#include <format>
#include <map>

#include <absl/strings/str_split.h>

#include "harness/base/text.hpp"

namespace conform::reports {
namespace {

constexpr std::size_t longest_title = 160;
constexpr std::size_t width_of_names = 150;

std::string any_of_noun(const Signature& signature) {
  return signature.noun == "span" ? "a span" : "an observation";
}

std::string title_of_place(const Signature& signature) {
  const std::string subject = signature.subject.empty()
                                  ? any_of_noun(signature)
                                  : std::format("the {} {}", signature.noun, signature.subject);
  if (signature.kind == Mismatch::Kind::missing) {
    return subject + " is missing";
  }
  return subject +
         (signature.kind == Mismatch::Kind::moved ? " has the wrong parent" : " is not expected");
}

std::string title_of_mismatch(const Mismatch& mismatch) {
  using Kind = Mismatch::Kind;
  const Signature signature = signature_of(mismatch);
  if (signature.field.empty() && !signature.noun.empty() && mismatch.kind <= Kind::extra) {
    return title_of_place(signature);
  }
  const std::string owner = signature.subject.empty() ? any_of_noun(signature) : signature.subject;
  const std::string field = signature.field + (signature.noun.empty() ? "" : " of " + owner);
  if (mismatch.kind >= Kind::rule) {
    return std::format("{}: {}", field, text_of(mismatch.observed));
  }
  if (mismatch.kind == Kind::claim) {
    return field + " does not hold";
  }
  if (signature.kind == Kind::extra) {
    return field + ": something is there that is not listed";
  }
  const auto or_else = [](const std::string& text, const char* other) {
    return text.empty() ? other : text;
  };
  return signature.expected.empty() && signature.observed.empty()
             ? field + " differs"
             : std::format("{}: expected {}, observed {}", field,
                           or_else(signature.expected, "a value"),
                           or_else(signature.observed, "a value"));
}

/// Orders `observability §5.10` after `observability §5.9`.
std::vector<std::pair<std::size_t, std::string>> section_order(const std::string& section) {
  std::vector<std::pair<std::size_t, std::string>> order;
  for (const std::string_view part : absl::StrSplit(section, absl::ByAnyChar(" ."))) {
    order.emplace_back(order.empty() ? 0 : part.size(), part);
  }
  return order;
}

}  // namespace

std::string title_of(const SharedCause& cause) {
  const CaseResult& first = *cause.cases.front();
  std::string title;
  if (first.discovery) {
    title = first.discovery->cause;
  } else if (cause.mismatch != nullptr) {
    title = title_of_mismatch(*cause.mismatch);
  } else if (!first.flaky.empty()) {
    title = "the verdict varies between runs";
  } else if (first.verdict == Verdict::stale) {
    title = "the baseline excuses what no longer happens";
  } else {
    title = first.category + (first.category.empty() ? "" : ": ") +
            first.message.substr(0, first.message.find('\n'));
  }
  return abridged(title, longest_title);
}

Lines other_cases(const SharedCause& cause, std::size_t room) {
  std::vector<std::string> rows;
  for (std::size_t index = 1; index < cause.cases.size(); ++index) {
    const CaseResult& result = *cause.cases[index];
    const std::string name = result.name == result.stem ? result.fixture_name() : result.id();
    if (!rows.empty() && rows.back().size() + name.size() < width_of_names) {
      rows.back() += ", " + name;
    } else if (rows.size() < room) {
      rows.push_back((rows.empty() ? "  also: " : "        ") + name);
    } else {
      rows.back() += std::format(" and {} more", cause.cases.size() - index);
      break;
    }
  }
  Lines lines;
  for (const std::string& row : rows) {
    lines.emplace_back(Tone::quiet, row);
  }
  return lines;
}

Table cause_table(std::span<const SharedCause> causes) {
  Table table{{"Cases", "Cause", "Such as"}};
  for (const SharedCause& cause : causes) {
    table.push_back(
        {std::to_string(cause.cases.size()), title_of(cause), cause.cases.front()->id()});
  }
  return table;
}

Table section_table(const RunResults& results) {
  std::map<std::string, VerdictCounts> sections;
  for (const CaseResult& result : results.cases) {
    for (const std::string& section : result.sections) {
      sections[section].add(result.verdict);
    }
    if (result.sections.empty()) {
      sections["none cited"].add(result.verdict);
    }
  }
  Table table = verdict_table("Section", sections);
  std::ranges::sort(table.begin() + 1, table.end(), {}, [](const std::vector<std::string>& row) {
    return std::pair(row.front().find("§") == std::string::npos, section_order(row.front()));
  });
  return table;
}

}  // namespace conform::reports
