#include "reports/printable.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <format>

namespace conform::reports {
namespace {

struct Character {
  std::uint32_t code = 0;
  /// 0 if the text does not start with well-formed UTF-8.
  std::size_t bytes = 0;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes == 0) {
    return {lead, 1};
  }
  if (bytes == 1 || bytes > 4 || bytes > text.size()) {
    return {};
  }
  std::uint32_t code = lead & (0x7FU >> bytes);
  for (const char letter : text.substr(1, bytes - 1)) {
    const auto byte = static_cast<unsigned char>(letter);
    if ((byte & 0xC0U) != 0x80U) {
      return {};
    }
    code = (code << 6U) | (byte & 0x3FU);
  }
  constexpr std::array<std::uint32_t, 5> least_code{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < least_code.at(bytes) || code > 0x10FFFF || surrogate ? Character{}
                                                                     : Character{code, bytes};
}

bool is_unprintable(std::uint32_t code) {
  const bool control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
  const bool breaks_or_reorders =
      (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return control || breaks_or_reorders || code == 0xFFFE || code == 0xFFFF;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    if (bytes == 0) {
      shown += std::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    } else if (code == '\n' || code == '\t') {
      shown += code == '\n' ? "\\n" : "\\t";
    } else if (is_unprintable(code)) {
      shown += std::format("\\u{:04x}", code);
    } else {
      shown += text.substr(0, bytes);
    }
    text.remove_prefix(bytes == 0 ? 1 : bytes);
  }
  return shown;
}

}  // namespace conform::reports
