#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace conform {

/// Whether the bytes start as gzip or zstd does.
bool is_compressed(std::string_view bytes);

/// Inflates gzip, zlib or zstd data of any number of members, or gives nothing as soon as it has
/// grown past `max_bytes`. Throws `DecodeError` if it is damaged.
std::optional<std::string> inflate_within(std::string_view compressed, std::size_t max_bytes);

}  // namespace conform
