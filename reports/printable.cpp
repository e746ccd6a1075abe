#include "reports/printable.hpp"

#include <cstdint>
#include <format>

#include <utf8.h>

namespace conform::reports {
namespace {

bool is_unprintable(std::uint32_t code) {
  const bool control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
  const bool breaks_or_reorders =
      (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return control || breaks_or_reorders || code == 0xFFFE || code == 0xFFFF;
}

void add_printable(std::string_view valid, std::string& shown) {
  for (const auto* at = valid.begin(); at != valid.end();) {
    const std::uint32_t code = utf8::unchecked::next(at);
    if (code == '\n' || code == '\t') {
      shown += code == '\n' ? "\\n" : "\\t";
    } else if (is_unprintable(code)) {
      shown += std::format("\\u{:04x}", code);
    } else {
      utf8::append(code, shown);
    }
  }
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t at = 0; (at = utf8::find_invalid(text)) != std::string_view::npos;) {
    add_printable(text.substr(0, at), shown);
    shown += std::format("\\x{:02x}", static_cast<unsigned char>(text[at]));
    text.remove_prefix(at + 1);
  }
  add_printable(text, shown);
  return shown;
}

}  // namespace conform::reports
