#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <re2/re2.h>

namespace conform {

/// HTML's names for a character, separated by `|`, or nothing.
std::string_view entity_names(char32_t point);

/// A pattern over bytes that finds any of the texts as programs encode them: escaped as in JSON or
/// Python, percent-encoded, with HTML entities, or inside base64 of either alphabet. Each character
/// may be escaped or not, and more than once. Returns nullptr if the texts are too long.
std::shared_ptr<const RE2> pattern_for_encodings(const std::vector<std::string>& texts);

}  // namespace conform
