#include "harness/record/recorded_name.hpp"

#include <algorithm>
#include <array>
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
  std::string_view finds;
  std::string_view pattern;
};

/// At each place in a name, the first that matches there applies.
constexpr auto pieces = std::to_array<Piece>({
    {R"(\[never_exported \d+\])", ".+"},
    {R"(\?[\w.-]+=.*|\{["'].*)", ".*"},
    {R"(://[^\s/@]+@)", "://.+@"},
    {R"([\w.+-]+@[\w-]+\.[A-Za-z][\w.-]*)", R"(\S+)"},
    {R"((?i:(?:sk|pk)-[\w-]{6,}|\w*(?:key|token|secret|passw(?:or)?d|pwd)=\S+|bearer \S+))", ".+"},
    {R"((?i:(?:passw(?:or)?d|secret|token|api.?key|authorization)(?:: | = ).+))", ".+"},
    // Keys that are known by their vendor's prefix, and JSON Web Tokens.
    {R"((?:[spr]k_(?:live|test)|gh[pousr]|hf|gsk|npm)_[[:alnum:]]{16,})", ".+"},
    {R"((?:github_pat_|glpat-|xox[a-z]-|AIza|eyJ)[\w.-]{12,})", ".+"},
    // The values in a statement of SQL.
    {R"((?i:=|like|values|in)\s*\(?'.*)", ".*"},
    {R"(\d{1,3}(?:\.\d{1,3}){3}\b)", R"([\d.]+)"},
    {uuid_form, "[0-9a-fA-F-]{36}"},
    {R"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]*)", R"([\d:.+TZ -]+)"},
    {R"((?:\d{4}-\d\d-\d\d|\d{3}-\d{2,3}-\d{4})\b)", R"([\d-]+)"},
    {R"(\d\d:\d\d:\d\d(?:\.\d+)?)", R"([\d:.]+)"},
    // After a version, as in gpt-4o-mini-2024-07-18, a date is that of a model's release.
    {R"([A-Za-z]{0,4}\d[\w.]{0,2}(?:-[a-z\d.]{1,12}){0,4}-20\d\d-?[01]\d-?[0-3]\d\b)", ""},
    {R"(\d+\.\d{3,}|\d{4,}\.\d+)", R"([\d.e-]+)"},
});

/// Whether a run of letters and digits looks drawn at random, or counted from far away.
bool is_volatile_word(std::string_view word) {
  const auto digits = static_cast<std::size_t>(std::ranges::count_if(word, absl::ascii_isdigit));
  const auto capitals = static_cast<std::size_t>(std::ranges::count_if(word, absl::ascii_isupper));
  const bool is_hex = std::ranges::all_of(word, absl::ascii_isxdigit);
  return digits >= 4 || (is_hex && word.size() >= (digits > 0 ? 6U : 8U)) ||
         (word.size() >= 8 && digits >= 2 && !absl::ascii_isdigit(word.back())) ||
         (word.size() >= 16 &&
          (digits >= 2 || (capitals * 3 >= word.size() && capitals < word.size())));
}

/// Takes the next piece off `rest`, and returns its pattern, or nothing if it is to stay.
std::string_view take_piece(std::string_view& rest) {
  static const std::vector<std::unique_ptr<RE2>> finders = [] {
    std::vector<std::unique_ptr<RE2>> compiled;
    compiled.reserve(pieces.size());
    for (const Piece& piece : pieces) {
      compiled.push_back(std::make_unique<RE2>("(?s)" + std::string(piece.finds)));
    }
    return compiled;
  }();
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    if (RE2::Consume(&rest, *finders[index])) {
      return pieces.at(index).pattern;
    }
  }
  const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, absl::ascii_isalnum));
  rest.remove_prefix(std::max<std::size_t>(word.size(), 1));
  return is_volatile_word(word) ? "[0-9A-Za-z]+" : "";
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

std::string recorded_name(std::string_view text) {
  const bool is_long = text.size() > longest_plain_name;
  bool needs_pattern = is_long || (text.starts_with('<') && text.ends_with('>'));
  std::string expression;
  std::string literal;
  for (std::string_view rest = is_long ? first_words(text) : text; !rest.empty();) {
    const std::string_view before = rest;
    if (const std::string_view pattern = take_piece(rest); pattern.empty()) {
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
