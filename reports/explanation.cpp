#include "reports/explanation.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <limits>
#include <set>

#include "harness/base/text.hpp"
#include "reports/message.hpp"
#include "reports/tree.hpp"

namespace conform::reports {
namespace {

/// How much of each part of an explanation is shown.
struct Room {
  std::size_t findings;
  std::size_t tree_lines;
  std::size_t quoted_lines;
  std::size_t bytes_a_line;
};

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();
constexpr Room one_screen_room{6, 18, 8, 400};
constexpr Room unlimited_room{unlimited, unlimited, unlimited, unlimited};

std::vector<const Mismatch*> unexcused(const CaseResult& result) {
  std::vector<const Mismatch*> mismatches;
  for (const Finding& finding : result.findings) {
    if (finding.excuse.empty()) {
      mismatches.push_back(&finding.mismatch);
    }
  }
  return mismatches;
}

/// Text of several lines, behind a bar so that none can pass for a line of the report.
void quote_lines(const std::vector<std::string>& text, std::size_t first, const Room& room,
                 Lines& lines) {
  for (std::size_t index = first; index < text.size(); ++index) {
    std::string line = abridged(text[index], room.bytes_a_line);
    std::ranges::replace(line, '\t', ' ');
    lines.emplace_back(Tone::quiet, "  │ " + line);
  }
}

void explain_message(const CaseResult& result, const Room& room, Lines& lines) {
  const std::vector<std::string> message = split_lines(result.message);
  if (message.empty()) {
    return;
  }
  lines.emplace_back(
      Tone::plain,
      std::format("  {}:{}:{}: {}{}{}", result.file, result.position.line, result.position.column,
                  result.category, result.category.empty() ? "" : ": ", message.front()));
  quote_lines(message, 1, room, lines);
}

void explain_mismatch(const std::string& file, const Mismatch& mismatch, const Room& room,
                      Lines& lines) {
  const auto cut = [&](const std::string& text) { return abridged(text, room.bytes_a_line); };
  const auto [path, expected, observed] = short_texts(mismatch);
  lines.emplace_back(Tone::strong,
                     std::format("  {}:{}: {}", file, mismatch.position.line, cut(path)));
  // The message and the two sides are each left out where the other says it all.
  const std::string message = message_of(mismatch);
  if (message != std::format("expected {}, observed {}", expected, observed)) {
    lines.emplace_back(Tone::plain, "    " + cut(message));
    if (mismatch.kind == Mismatch::Kind::moved || (message.find(expected) != std::string::npos &&
                                                   message.find(observed) != std::string::npos)) {
      return;
    }
  }
  lines.emplace_back(Tone::bad, "    expected: " + cut(expected));
  lines.emplace_back(Tone::warning, "    observed: " + cut(observed));
  for (const std::string& sentence : mismatch.found) {
    lines.emplace_back(Tone::plain, "    found: " + cut(sentence));
  }
}

/// The end of a text, under a heading.
void quote_end(const std::string& heading, const std::string& text, const Room& room,
               Lines& lines) {
  if (const std::vector<std::string> quoted = split_lines(text); !quoted.empty()) {
    const std::size_t first = quoted.size() - std::min(quoted.size(), room.quoted_lines);
    lines.emplace_back(Tone::quiet, (first == 0 ? "  " : "  end of ") + heading + ":");
    quote_lines(quoted, first, room, lines);
  }
}

/// Many cases raise on purpose. Their stack is worth a screen only if the error is what differs.
bool is_about_error(const Mismatch* mismatch) {
  return std::ranges::any_of(mismatch->path, [](const PathStep& step) {
    return step.name.starts_with("raise") || step.name.ends_with("expected_error");
  });
}

/// Such as "observability §4, §5.5, graph-engine §6".
std::string section_list(std::vector<std::string> sections) {
  for (std::size_t index = sections.size(); index-- > 1;) {
    const std::size_t sign = sections[index].find("§");
    if (sections[index - 1].starts_with(sections[index].substr(0, sign))) {
      sections[index].erase(0, sign);
    }
  }
  return join(sections, ", ");
}

void explain_sources(const CaseResult& result, Lines& lines) {
  if (const auto& found = result.discovery) {
    lines.emplace_back(Tone::plain,
                       std::format("  found with --seed {}; see {}", found->seed, found->clause));
  } else if (!result.findings.empty() && !(result.companion.empty() && result.sections.empty())) {
    lines.emplace_back(Tone::plain,
                       std::format("  see: {}{}{}", result.companion,
                                   result.companion.empty() || result.sections.empty() ? "" : "; ",
                                   section_list(result.sections)));
  }
}

void explain_findings(const CaseResult& result, const Room& room, Lines& lines) {
  std::vector<const Mismatch*> mismatches = unexcused(result);
  const std::size_t excused = result.findings.size() - mismatches.size();
  // The orphans of one parent have one account between them.
  std::set<std::string_view> accounts;
  std::erase_if(mismatches, [&](const Mismatch* one) {
    return one->kind == Mismatch::Kind::rule && !accounts.insert(one->account).second;
  });
  // Several mismatches take a line each, so that none is hidden behind the first.
  const std::size_t in_full = mismatches.size() > room.findings / 2 ? 1 : mismatches.size();
  const std::size_t shown = std::min(mismatches.size(), std::max(room.findings, room.tree_lines));
  for (std::size_t index = 0; index < shown; ++index) {
    const Mismatch& mismatch = *mismatches[index];
    if (index < in_full) {
      explain_mismatch(result.file, mismatch, room, lines);
    } else {
      lines.emplace_back(
          Tone::plain,
          abridged(
              std::format("  line {}: {}: {}", mismatch.position.line, text_of(mismatch.path),
                          mismatch.found.empty() ? message_of(mismatch) : mismatch.found.front()),
              room.bytes_a_line));
    }
  }
  if (shown < mismatches.size()) {
    lines.emplace_back(Tone::warning, std::format("  … and {} more; --verbose shows all",
                                                  mismatches.size() - shown));
  }
  if (excused > 0) {
    lines.emplace_back(
        Tone::quiet, "  The baseline excuses " + counted(excused, "mismatch", "mismatches") + ".");
  }
  if (!mismatches.empty()) {
    for (const TreeDrawing& tree : result.trees) {
      draw_tree(tree, std::max(room.quoted_lines, room.tree_lines / result.trees.size()), lines);
    }
  }
}

}  // namespace

Lines explain(const CaseResult& result, Detail detail) {
  const Room& room = detail == Detail::one_screen ? one_screen_room : unlimited_room;
  Lines lines;
  if (!result.flaky.empty()) {
    lines.emplace_back(Tone::warning, "  The verdict varied between runs: " + result.flaky + ".");
  }
  explain_message(result, room, lines);
  explain_findings(result, room, lines);
  for (const std::string& note : result.baseline_notes) {
    lines.emplace_back(result.verdict == Verdict::known ? Tone::quiet : Tone::warning,
                       "  baseline: " + note);
  }
  if (result.verdict == Verdict::stale) {
    lines.emplace_back(Tone::plain, "  Rerun with --prune-baseline to remove what is stale.");
  }
  if (detail == Detail::everything || std::ranges::any_of(unexcused(result), is_about_error)) {
    quote_end("the engine's stack", result.stack, room, lines);
  }
  quote_end("standard error", result.standard_error, room, lines);
  explain_sources(result, lines);
  if (!result.rerun.empty()) {
    lines.emplace_back(Tone::plain, "  rerun: " + result.rerun);
  }
  return lines;
}

std::string gist(const CaseResult& result) {
  const std::vector<const Mismatch*> mismatches = unexcused(result);
  std::string text = result.message;
  if (!result.flaky.empty()) {
    text = "flaky: " + result.flaky;
  } else if (!mismatches.empty()) {
    text = text_of(mismatches.front()->path) + ": " + message_of(*mismatches.front());
    text += mismatches.size() > 1 ? std::format(" (and {} more)", mismatches.size() - 1) : "";
  } else if (!result.baseline_notes.empty()) {
    text = join(result.baseline_notes, "; ");
  }
  return abridged(text, one_screen_room.bytes_a_line);
}

int line_at_fault(const CaseResult& result) {
  const std::vector<const Mismatch*> mismatches = unexcused(result);
  return mismatches.empty() ? result.position.line : mismatches.front()->position.line;
}

std::string verdict_label(const CaseResult& result) {
  std::string label(name_of(result.verdict));
  std::ranges::transform(label, label.begin(), [](unsigned char letter) {
    return static_cast<char>(std::toupper(letter));
  });
  return result.flaky.empty() ? label : label + " (flaky)";
}

std::string gate_sentence(const RunResults& results) {
  if (results.interrupted) {
    return "The gate fails: the run was interrupted, and unfinished cases are left out.";
  }
  if (results.judged_nothing()) {
    return results.cases.empty() ? "No case was judged."
                                 : "No case was judged: every one was skipped.";
  }
  const std::size_t failing = count_verdicts(results.cases).failing();
  return failing == 0 ? "The gate passes." : "The gate fails on " + counted(failing, "case") + ".";
}

std::string assertion_sentence(const RunResults& results) {
  std::size_t assertions = 0;
  ClaimCounts claims;
  for (const CaseResult& result : results.cases) {
    assertions += result.assertions;
    claims.queried += result.claims.queried;
    claims.implied += result.claims.implied;
    claims.unobservable += result.claims.unobservable;
  }
  const std::string checked = counted(assertions, "assertion") + " checked";
  if (claims.queried + claims.implied + claims.unobservable == 0) {
    return assertions == 0 ? "" : checked + ".";
  }
  return std::format("{}; claims: {} queried, {} implied, {} unobservable.", checked,
                     claims.queried, claims.implied, claims.unobservable);
}

}  // namespace conform::reports
