#include "harness/record/recorded_name.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>

#include "harness/base/regex.hpp"
#include "harness/base/text.hpp"
#include "harness/base/volatile_values.hpp"

namespace conform::record {
namespace {

/// A longer name holds a prompt or a query, of which its first words are enough.
constexpr std::size_t longest_plain_name = 100;
constexpr std::size_t words_kept_of_long_name = 2;

/// A piece of a name, and the pattern to write for it. One without a pattern stays as it is.
struct Piece {
  RE2 finds;
  std::string_view pattern;
};

/// The pieces that are left out even of the name of a tool, model, agent or operation.
const auto& certain_pieces() {
  static const std::array<Piece, 7> pieces{{
      {R"(\[never_exported \d+\])", ".+"},
      {R"(://[^\s/@]+@)", "://.+@"},
      {R"([\w.+-]+@[\w-]+\.[A-Za-z][\w.-]*)", R"(\S+@\S+)"},
      {R"((?i:sk|pk)-[\w-]{20,})", R"((?i:sk|pk)-[\w-]+)"},
      {R"((?i:\w*(?:key|token|secret|passw(?:or)?d|pwd)=\S+))", R"(\w+=\S+)"},
      {uuid_form, "[0-9a-fA-F-]{36}"},
      {std::format(R"({}[T ]\d\d:\d\d[\d:.+Z-]*)", date_form), R"([\d:.+TZ -]+)"},
  }};
  return pieces;
}

/// The pieces that are left out of other text too. The first that matches at a place applies.
const auto& likely_pieces() {
  static const std::array<Piece, 13> pieces{{
      {R"((?s)\?[\w.-]+=.*)", R"(\?.*)"},
      {R"((?s)\{["'].*)", R"(\{.*)"},
      {R"((?i:sk|pk)-[\w-]{6,})", R"((?i:sk|pk)-[\w-]+)"},
      {R"((?i:bearer \S+))", R"((?i:bearer) \S+)"},
      {R"((?is:(?:passw(?:or)?d|secret|token|api.?key|authorization)(?:: | = ).+))", ".+[:=] .+"},
      // Keys that are known by their vendor's prefix, and JSON Web Tokens.
      {R"((?:[spr]k_(?:live|test)|gh[pousr]|hf|gsk|npm)_[[:alnum:]]{16,})", R"(\w{19,})"},
      {R"((?:github_pat_|glpat-|xox[a-z]-|AIza|eyJ)[\w.-]{12,})", R"([\w.-]{15,})"},
      // The values in a statement of SQL.
      {R"((?s)(?i:=|like|values|in)\s*\(?'.*)", ".*'.*"},
      {R"(\d{1,3}(?:\.\d{1,3}){3}\b)", R"([\d.]+)"},
      {R"((?:\d{4}-\d\d-\d\d|\d{3}-\d{2,3}-\d{4})\b)", R"([\d-]+)"},
      {time_form, R"([\d:.]+)"},
      // After a version, as in gpt-4o-mini-2024-07-18, a date is that of a model's release.
      {R"([A-Za-z]{0,4}\d[\w.]{0,2}(?:-[a-z\d.]{1,12}){0,4}-20\d\d-?[01]\d-?[0-3]\d\b)", ""},
      {R"(\d+\.\d{3,}|\d{4,}\.\d+)", R"([\d.e-]+)"},
  }};
  return pieces;
}

/// Takes the next piece off `rest`, and returns its pattern, or nothing if it is to stay.
std::string take_piece(std::string_view& rest, bool in_name) {
  for (const Piece& piece : certain_pieces()) {
    if (RE2::Consume(&rest, piece.finds)) {
      return std::string(piece.pattern);
    }
  }
  for (const Piece& piece : likely_pieces()) {
    if (!in_name && RE2::Consume(&rest, piece.finds)) {
      return std::string(piece.pattern);
    }
  }
  const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, absl::ascii_isalnum));
  rest.remove_prefix(std::max<std::size_t>(word.size(), 1));
  return in_name ? "" : random_word_pattern(word);
}

/// The size of the longest of the names that the text starts with. The GenAI conventions put a
/// name after these operations.
std::size_t leading_name_size(std::string_view text, const std::vector<std::string>& names) {
  static const RE2 operation(R"((?:execute_tool|(?:invoke|create)_(?:agent|workflow)) [\w.-]+)");
  std::string_view rest = text;
  std::size_t size = RE2::Consume(&rest, operation) ? text.size() - rest.size() : 0;
  for (const std::string& name : names) {
    size = text.starts_with(name) ? std::max(size, name.size()) : size;
  }
  return size;
}

std::string_view first_words(std::string_view text) {
  std::size_t end = 0;
  for (std::size_t words = 0; words < words_kept_of_long_name; ++words) {
    const std::size_t space = text.find_first_of(" \n", end);
    end = space < longest_plain_name ? space + 1 : end;
  }
  return text.substr(0, end);
}

}  // namespace

std::string recorded_name(std::string_view text, const std::vector<std::string>& names) {
  const bool ends_with_name = std::ranges::any_of(names, [&](const std::string& name) {
    return text.ends_with(name) && text.size() - name.size() <= longest_plain_name;
  });
  const bool is_long =
      text.size() > longest_plain_name && !ends_with_name && !first_words(text).empty();
  bool needs_pattern = is_long || (text.starts_with('<') && text.ends_with('>'));
  std::string expression;
  std::string literal;
  std::size_t name_left = 0;
  for (std::string_view rest = is_long ? first_words(text) : text; !rest.empty();) {
    const std::string_view before = rest;
    name_left = std::max(name_left, leading_name_size(rest, names));
    const std::string pattern = take_piece(rest, name_left > 0);
    name_left -= std::min(name_left, before.size() - rest.size());
    if (pattern.empty()) {
      literal += before.substr(0, before.size() - rest.size());
    } else {
      expression += literal_pattern(std::exchange(literal, {})).append(pattern);
      needs_pattern = true;
    }
  }
  expression += literal_pattern(literal) + (is_long ? ".*" : "");
  return needs_pattern ? pattern_token(expression) : std::string(text);
}

}  // namespace conform::record
