#include <algorithm>
#include <cstddef>
#include <string>

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include "harness/mock/instance.hpp"

namespace conform {
namespace {

/// Bounds on the work that a pattern can cause.
constexpr std::size_t longest_pattern = 2000;
constexpr std::size_t longest_match = 10'000;

/// A character for a class, an escape or a literal. An anchor gives none.
std::string character_for(const std::string& atom) {
  const RE2 pattern(atom, RE2::Quiet);
  std::string choices = "a1A";
  for (char letter = '~'; letter >= ' '; --letter) {
    choices += letter;
  }
  for (const char letter : choices) {
    if (RE2::FullMatch(std::string(1, letter), pattern)) {
      return {letter};
    }
  }
  return RE2::FullMatch(atom, pattern) ? atom : "";
}

/// Takes any quantifier from the front of the pattern, and says how often to repeat.
std::size_t take_rounds(std::string_view& pattern, std::size_t more) {
  static const RE2 quantifier(R"((?:([*+?])|\{(\d+)(,?)(\d*)\})[?+]?)");
  std::string sign;
  std::string from;
  std::string comma;
  std::string to;
  if (!RE2::Consume(&pattern, quantifier, &sign, &from, &comma, &to)) {
    return 1;
  }
  std::size_t least = 0;
  std::size_t most = 0;
  if (!absl::SimpleAtoi(from, &least)) {
    least = sign == "+" ? 1 : 0;
  }
  if (!absl::SimpleAtoi(comma.empty() ? from : to, &most)) {
    most = sign == "?" ? 1 : longest_match;
  }
  return std::min(least + more, most);
}

/// Takes the pattern up to the end of its group, and gives a text for the first alternative.
std::string take_group(std::string_view& pattern, std::size_t more) {
  static const RE2 opening(R"(\((\?<?[=!]|\?P?<\w+>|\?[a-z]*:?|))");
  static const RE2 atom(R"((?s)(\[\^?\]?(?:\\.|[^\]])*\]|\\[pPx]\{\w+\}|\\x..|\\.|.))");
  std::string text;
  bool is_first = true;
  while (!pattern.empty() && !absl::ConsumePrefix(&pattern, ")")) {
    std::string piece;
    if (absl::ConsumePrefix(&pattern, "|")) {
      is_first = false;
    } else if (std::string kind; RE2::Consume(&pattern, opening, &kind)) {
      piece = take_group(pattern, more);
      piece = kind.ends_with('=') || kind.ends_with('!') ? "" : piece;
    } else if (RE2::Consume(&pattern, atom, &piece)) {
      piece = character_for(piece);
    } else {
      pattern = {};
    }
    for (std::size_t rounds = take_rounds(pattern, more);
         is_first && !piece.empty() && rounds > 0 && text.size() < longest_match; --rounds) {
      text += piece;
    }
  }
  return text;
}

}  // namespace

std::string text_matching(std::string_view pattern, std::size_t more) {
  return pattern.size() <= longest_pattern ? take_group(pattern, more) : "";
}

}  // namespace conform
