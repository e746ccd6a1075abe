#pragma once

#include <string_view>

#include <absl/functional/function_ref.h>

namespace conform::judge {

/// No credential is shorter, even with its name.
inline constexpr std::size_t shortest_credential = 12;

/// Whether `test` passes for any part of the text where a credential could be: around a long run of
/// a key's characters that is not a plain word, or anywhere if a URL names a user. Most texts have
/// few such parts, and finding them is several times as fast as a pattern.
bool any_part_near_key(std::string_view text, absl::FunctionRef<bool(std::string_view)> test);

/// Whether the text ends in as many of a key's characters as the shortest one has.
bool ends_like_key(std::string_view text);

}  // namespace conform::judge
