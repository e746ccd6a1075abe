#include "adapter/protocol/json.hpp"

#include <algorithm>

template class nlohmann::basic_json<nlohmann::ordered_map>;

namespace conform {
namespace {

bool nests_too_deep(std::string_view text) {
  if (text.size() <= max_json_depth) {
    return false;
  }
  std::ptrdiff_t depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      quoted = !quoted;
    } else if (quoted) {
      at += letter == '\\' ? 1 : 0;
    } else if (letter == '[' || letter == '{') {
      if (++depth > static_cast<std::ptrdiff_t>(max_json_depth)) {
        return true;
      }
    } else if (letter == ']' || letter == '}') {
      --depth;
    }
  }
  return false;
}

}  // namespace

Json parse_json(std::string_view text) {
  if (nests_too_deep(text)) {
    throw JsonError("JSON nests deeper than the limit of " + std::to_string(max_json_depth));
  }
  try {
    return Json::parse(text.begin(), text.end());
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw JsonError(std::string(message.substr(message.find("] ") + 2)));
  }
}

std::optional<Json> try_parse_json(std::string_view text) {
  if (nests_too_deep(text)) {
    return std::nullopt;
  }
  Json value = Json::parse(text.begin(), text.end(), nullptr, false);
  if (value.is_discarded()) {
    return std::nullopt;
  }
  return std::optional<Json>(std::in_place, std::move(value));
}

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

const Json& member(const Json& object, std::string_view key) {
  static const Json null;
  if (const auto* members = object.get_ptr<const Json::object_t*>()) {
    for (const auto& [name, value] : *members) {
      if (name == key) {
        return value;
      }
    }
  }
  return null;
}

std::string text_member(const Json& object, std::string_view key, std::string_view fallback) {
  const auto* text = member(object, key).get_ptr<const std::string*>();
  return text != nullptr ? *text : std::string(fallback);
}

bool same_value(const Json& left, const Json& right) {
  if (left.is_array() && right.is_array()) {
    return std::ranges::equal(left.get_ref<const Json::array_t&>(),
                              right.get_ref<const Json::array_t&>(), same_value);
  }
  if (!left.is_object() || !right.is_object()) {
    return left == right;
  }
  return left.size() == right.size() &&
         std::ranges::all_of(left.get_ref<const Json::object_t&>(), [&](const auto& entry) {
           const auto other = right.find(entry.first);
           return other != right.end() && same_value(entry.second, *other);
         });
}

}  // namespace conform
