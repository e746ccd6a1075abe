#include "harness/base/decodings.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "harness/base/encodings.hpp"

namespace conform {
namespace {

using DecodedTest = std::function<bool(std::string_view)>;

/// A way to write bytes as digits.
struct Digits {
  bool (*is_digit)(char letter);
  /// A group is the fewest digits that make whole bytes. A run may start anywhere in one.
  std::size_t group_digits;
  std::size_t group_bytes;
  bool (*decode)(std::string_view digits, std::string* bytes);
};

constexpr std::array digit_kinds{
    Digits{[](char letter) {
             return absl::ascii_isalnum(letter) || absl::StrContains("+/-_\r\n", letter);
           },
           4, 3, absl::Base64Unescape},
    Digits{[](char letter) { return absl::ascii_isxdigit(letter); }, 2, 1, absl::HexStringToBytes}};

bool any_alignment(std::string_view run, const Digits& kind, const DecodedTest& test) {
  const std::string digits =
      absl::StrReplaceAll(run, {{"-", "+"}, {"_", "/"}, {"\r", ""}, {"\n", ""}});
  for (std::size_t skipped = 0; skipped < std::min(kind.group_digits, digits.size()); ++skipped) {
    std::string groups = digits.substr(skipped);
    groups.append((kind.group_digits - (groups.size() % kind.group_digits)) % kind.group_digits,
                  'A');
    if (std::string bytes; kind.decode(groups, &bytes) && test(bytes)) {
      return true;
    }
  }
  return false;
}

bool any_run(std::string_view text, const Digits& kind, std::size_t least,
             const DecodedTest& test) {
  const std::size_t shortest = least * kind.group_digits / kind.group_bytes;
  while (text.size() >= shortest) {
    // Looking from the end of the shortest run leaps over most of ordinary text.
    std::size_t start = shortest;
    while (start > 0 && kind.is_digit(text[start - 1])) {
      --start;
    }
    if (start == 0) {
      const std::string_view run(text.begin(), std::ranges::find_if_not(text, kind.is_digit));
      if (any_alignment(run, kind, test)) {
        return true;
      }
      start = run.size();
    }
    text.remove_prefix(start);
  }
  return false;
}

/// The character that a name such as `amp`, or a backslash's letter, stands for; or else nothing.
std::string named_character(char mark, std::string_view name) {
  static const auto characters = [] {
    std::map<std::string, char> by_name{{"\\n", '\n'},  {"\\r", '\r'}, {"\\t", '\t'}, {"\\\"", '"'},
                                        {"\\\\", '\\'}, {"\\'", '\''}, {"\\/", '/'}};
    for (char letter = 1; letter < '\x7f'; ++letter) {
      for (const auto known : absl::StrSplit(entity_names(letter), '|', absl::SkipEmpty())) {
        by_name["&" + std::string(known)] = letter;
      }
    }
    return by_name;
  }();
  const auto found = characters.find(mark + std::string(name));
  return found != characters.end() ? std::string(1, found->second) : "";
}

/// A way to escape characters. After the mark, the pattern's groups are a hexadecimal code, a
/// decimal one and a name. Characters beyond ASCII are left, since no inner layer is made of them.
struct Escapes {
  char mark;
  RE2 pattern;
};

std::string unescaped(std::string_view text, const Escapes& kind) {
  std::string plain;
  for (std::size_t at = 0; (at = text.find(kind.mark)) != std::string_view::npos;) {
    plain += text.substr(0, at);
    text.remove_prefix(at + 1);
    std::string_view rest = text;
    std::string_view hexadecimal;
    std::string_view decimal;
    std::string_view name;
    std::string character;
    if (RE2::Consume(&rest, kind.pattern, &hexadecimal, &decimal, &name)) {
      int code = 0;
      const bool has_code =
          absl::SimpleHexAtoi(hexadecimal, &code) || absl::SimpleAtoi(decimal, &code);
      character = has_code && code < 0x80 ? std::string(1, static_cast<char>(code))
                                          : named_character(kind.mark, name);
    }
    plain += character.empty() ? std::string(1, kind.mark) : character;
    text = character.empty() ? text : rest;
  }
  return plain.append(text);
}

bool any_outer_layer(std::string_view text, std::size_t least, const DecodedTest& test) {
  static const std::array<Escapes, 3> escape_kinds{
      {{'%', {"([[:xdigit:]]{2})()()", RE2::Latin1}},
       {'\\', {R"((?:u00|x)([[:xdigit:]]{2})()|(.))", RE2::Latin1}},
       {'&', {R"((?:#[xX]([[:xdigit:]]{1,6})|#(\d{1,7})|(\w{2,8}));)", RE2::Latin1}}}};
  const auto in_runs = [&](const Digits& kind) { return any_run(text, kind, least, test); };
  const auto in_escapes = [&](const Escapes& kind) {
    const std::string plain = absl::StrContains(text, kind.mark) ? unescaped(text, kind) : "";
    return !plain.empty() && plain.size() < text.size() && test(plain);
  };
  return text.size() > least && (std::ranges::any_of(digit_kinds, in_runs) ||
                                 std::ranges::any_of(escape_kinds, in_escapes));
}

}  // namespace

bool any_decoding(std::string_view text, std::size_t least, const DecodedTest& test) {
  constexpr std::size_t shortest_told_from_chance = 4;
  return least >= shortest_told_from_chance &&
         any_outer_layer(text, least, [&](std::string_view once) {
           return test(once) || any_outer_layer(once, least, test);
         });
}

}  // namespace conform
