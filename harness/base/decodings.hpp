#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace conform {

/// Whether `test` holds for what the text, or a stretch of it, becomes with one or two layers of
/// encoding taken off: base64, hexadecimal, percent-encoding, backslashes or HTML's entities. Only
/// results of `least` bytes or more are tried, and none if so few would match by chance.
bool any_decoding(std::string_view text, std::size_t least,
                  const std::function<bool(std::string_view)>& test);

}  // namespace conform
