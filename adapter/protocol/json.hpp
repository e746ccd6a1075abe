#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "adapter/protocol/members.hpp"

// Instantiated once, in json.cpp, which takes seconds off every other translation unit.
extern template class nlohmann::basic_json<conform::Members>;

namespace conform {

/// User data and wire messages. Members keep their order, so `==` depends on it: see `same_value`.
using Json = nlohmann::basic_json<Members>;

/// Copying, comparing and printing JSON recurse, so deeper text is refused when it is parsed.
inline constexpr std::size_t max_json_depth = 2000;

class JsonError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws JsonError, with the place, unless the text is one JSON value within `max_json_depth`.
Json parse_json(std::string_view text);

/// As `parse_json`, for text that need not be JSON.
std::optional<Json> try_parse_json(std::string_view text);

/// Compact, or indented by `indent`. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& value, int indent = -1);

/// The member, or null when `object` lacks it or is not an object.
const Json& member(const Json& object, std::string_view key);

/// The member if it is a string, else `fallback`.
std::string text_member(const Json& object, std::string_view key, std::string_view fallback = {});

/// Merges objects at any depth. Any other value of `update` replaces the one in its place.
void merge_deeply(Json& value, const Json& update);

/// Equality that ignores the order of members, and holds between 1 and 1.0.
bool same_value(const Json& left, const Json& right);

}  // namespace conform
