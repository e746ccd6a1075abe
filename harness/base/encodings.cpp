#include "harness/base/encodings.hpp"

#include <cstdint>
#include <format>
#include <map>
#include <string_view>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <utf8.h>

#include "harness/base/text.hpp"

namespace conform {
namespace {

/// In a longer text, letters and digits are looked for only as they are, which keeps RE2 quick.
constexpr std::size_t longest_with_escaped_letters = 256;
/// The base64 of a shorter text turns up in other data by chance.
constexpr std::size_t shortest_in_base64 = 4;
/// The same holds for hexadecimal, which ids are written in.
constexpr std::size_t shortest_in_hexadecimal = 8;
constexpr std::int64_t most_pattern_bytes = std::int64_t{256} << 20U;

/// Each byte in hexadecimal, after `prefix`.
std::string each_byte(std::string_view prefix, std::string_view bytes) {
  std::string pattern;
  for (const unsigned char byte : bytes) {
    pattern += std::format("{}{:02x}", prefix, byte);
  }
  return pattern;
}

/// The ways to write one character, whose UTF-8 is `bytes`.
std::string character_pattern(std::string_view bytes, std::uint32_t point) {
  static const std::map<std::uint32_t, std::string> short_escapes{
      {'\b', R"(\\+b)"}, {'\f', R"(\\+f)"}, {'\n', R"(\\+n|\r\n)"}, {'\r', R"(\\+r)"},
      {'\t', R"(\\+t)"}, {'"', R"(\\+")"},  {'\'', R"(\\+')"},      {'/', R"(\\+/)"},
      {'\\', R"(\\+)"},  {' ', R"(\+)"}};
  const std::string utf16 =
      point < 0x10000U ? std::format(R"(\\+u{:04x})", point)
                       : std::format(R"(\\+u{:04x}\\+u{:04x}|\\+u{:08x})", 0xD7C0U + (point >> 10U),
                                     0xDC00U + (point & 0x3FFU), point);
  const std::string_view names = entity_names(point);
  const auto escape = short_escapes.find(point);
  return std::format(
      R"((?:(?:&|\\+u0026)(?:amp;)*(?:#0*{0}|(?i:#x0*{0:x}){1}{2});|(?i:{3}|{4}|\\+x{0:02x}|{5}){6}|{7}))",
      point, names.empty() ? "" : "|", names, each_byte("%(?:25)*", bytes),
      each_byte(R"(\\+x)", bytes), utf16, escape != short_escapes.end() ? "|" + escape->second : "",
      each_byte(R"(\x)", bytes));
}

std::string escaped_pattern(std::string_view text) {
  const bool is_utf8 = utf8::is_valid(text);
  std::string pattern;
  for (const char* at = text.data(); at != text.data() + text.size();) {
    const char* start = at;
    const std::uint32_t point =
        is_utf8 ? utf8::unchecked::next(at) : static_cast<unsigned char>(*at++);
    const bool plain = text.size() > longest_with_escaped_letters && absl::ascii_isalnum(*start);
    pattern += plain ? std::string(start, at) : character_pattern({start, at}, point);
  }
  return pattern;
}

/// The base64 digits whose bits under `mask` are `bits`.
std::string digit_pattern(unsigned bits, unsigned mask) {
  constexpr std::string_view shared =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
  static const std::vector<std::string> last_two{character_pattern("+", '+') + "|-| ",
                                                 character_pattern("/", '/') + "|_"};
  std::vector<std::string> digits;
  for (unsigned digit = 0; digit < 64; ++digit) {
    if ((digit & mask) == bits) {
      digits.push_back(digit < shared.size() ? std::string(1, shared[digit])
                                             : last_two[digit - shared.size()]);
    }
  }
  return "(?:" + join(digits, "|") + ")";
}

/// The digits that hold the text when `offset` bytes come before it. The first and the last also
/// hold bits of its neighbours, and MIME may break the line after any of them.
std::string base64_pattern(std::string_view text, std::size_t offset) {
  const std::size_t first = offset * 8;
  const std::size_t end = first + (text.size() * 8);
  std::vector<std::string> digits;
  for (std::size_t start = first / 6 * 6; start < end; start += 6) {
    unsigned bits = 0;
    unsigned mask = 0;
    for (std::size_t bit = start; bit < start + 6; ++bit) {
      const bool ours = bit >= first && bit < end;
      const unsigned byte = ours ? static_cast<unsigned char>(text[(bit - first) / 8]) : 0U;
      bits = (bits << 1U) | ((byte >> (7 - (bit % 8))) & 1U);
      mask = (mask << 1U) | (ours ? 1U : 0U);
    }
    digits.push_back(digit_pattern(bits, mask));
  }
  return join(digits, R"((?:[\r\n]|\\+[rn])*)");
}

}  // namespace

std::string_view entity_names(char32_t point) {
  constexpr std::u32string_view named =
      U"\t\n!\"#$%&'()*+,./:;<=>?@[\\]^_`{|}\u00a0¡¢£¤¥¦§¨©ª«¬\u00ad®¯°±²³´µ¶·¸¹º»¼½¾¿"
      U"ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖ×ØÙÚÛÜÝÞßàáâãäåæçèéêëìíîïðñòóôõö÷øùúûüýþÿŒœŠš–—‘’“”•…€™";
  static const std::vector<std::string_view> names = absl::StrSplit(
      "Tab NewLine excl quot|QUOT num dollar percnt amp|AMP apos lpar rpar ast plus comma period "
      "sol "
      "colon semi lt|LT equals gt|GT quest commat lbrack|lsqb bsol rbrack|rsqb Hat lowbar grave "
      "lbrace|lcub vert|verbar rbrace|rcub nbsp iexcl cent pound curren yen brvbar sect uml copy "
      "ordf laquo not shy reg macr deg plusmn sup2 sup3 acute micro para middot cedil sup1 ordm "
      "raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave "
      "Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times "
      "Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring "
      "aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute "
      "ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute thorn yuml OElig oelig "
      "Scaron scaron ndash mdash lsquo rsquo ldquo rdquo bull hellip euro trade",
      ' ');
  const std::size_t index = named.find(point);
  return index == std::u32string_view::npos ? "" : names.at(index);
}

std::shared_ptr<const RE2> pattern_for_encodings(const std::vector<std::string>& texts) {
  std::vector<std::string> forms;
  for (const std::string& text : texts) {
    forms.push_back(escaped_pattern(text));
    if (text.size() >= shortest_in_hexadecimal) {
      forms.push_back("(?i:" + each_byte("", text) + ")");
    }
    for (std::size_t offset = 0; offset < 3 && text.size() >= shortest_in_base64; ++offset) {
      forms.push_back(base64_pattern(text, offset));
    }
  }
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  options.set_longest_match(true);
  options.set_max_mem(most_pattern_bytes);
  auto pattern = std::make_shared<const RE2>(join(forms, "|"), options);
  return pattern->ok() ? pattern : nullptr;
}

}  // namespace conform
