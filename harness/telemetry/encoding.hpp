#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace conform {

/// `bytes` with U+FFFD in place of each byte that is not part of a UTF-8 character.
std::string valid_utf8(std::string_view bytes);

/// JSON text as a strict parser accepts it: valid UTF-8, with U+FFFD for each half of a surrogate
/// pair that is escaped alone (JavaScript writes those when it cuts a string), and without a BOM.
std::string parsable_json_text(std::string_view bytes);

/// Inflates gzip (any number of members) or zlib data, or gives nothing as soon as it has grown
/// past `max_bytes`. Throws `DecodeError` if it is damaged.
std::optional<std::string> inflate_within(std::string_view compressed, std::size_t max_bytes);

}  // namespace conform
