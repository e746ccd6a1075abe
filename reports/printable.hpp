#pragma once

#include <string>
#include <string_view>

namespace conform::reports {

/// The text as one line that a terminal and an XML parser both take for plain text. Control
/// characters, characters that reorder text, and bytes that are not UTF-8 are spelt as escapes.
std::string printable(std::string_view text);

}  // namespace conform::reports
