#include "harness/mock/instance.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <optional>

#include <absl/strings/ascii.h>

#include "harness/mock/api.hpp"
#include "harness/telemetry/numbers.hpp"

namespace conform {
namespace {

/// Below this depth, whatever may be left out is, so that a recursive schema ends.
constexpr int generous_depth = 6;
/// Bounds on the work that a schema can cause. Past them, a value is null or too short.
constexpr int deepest_instance = 64;
constexpr std::size_t most_values = 20'000;
constexpr double longest_string = 10'000;

/// Gemini's dialect writes large integers as strings.
std::optional<double> bound(const Json& schema, std::string_view key) {
  return number_in(member_in_either_case(schema, key));
}

std::size_t size_bound(const Json& schema, std::string_view key, double fallback) {
  return static_cast<std::size_t>(
      std::clamp(bound(schema, key).value_or(fallback), 0.0, longest_string));
}

std::string type_of(const Json& schema, bool prefers_null) {
  const Json& written = member(schema, "type");
  std::string type;
  note(type, written);
  for (const Json& choice : items_of(written)) {
    if (type.empty() || (prefers_null ? choice == "null" : type == "null")) {
      note(type, choice);
    }
  }
  if (type.empty()) {
    type = schema.contains("items") ? "array" : "string";
    type = schema.contains("minimum") || schema.contains("maximum") ? "number" : type;
    type = schema.contains("properties") || schema.contains("required") ? "object" : type;
  }
  return prefers_null && member(schema, "nullable") == true ? "null" : absl::AsciiStrToLower(type);
}

Json number_instance(const Json& schema, bool is_integer, std::size_t nth) {
  constexpr double largest = 9e15;
  const double above = bound(schema, "exclusiveMinimum").value_or(-largest);
  const double under = bound(schema, "exclusiveMaximum").value_or(largest);
  const double low =
      std::max(bound(schema, "minimum").value_or(-largest), std::nextafter(above, largest));
  const double high =
      std::min(bound(schema, "maximum").value_or(largest), std::nextafter(under, -largest));
  const double step = std::max(bound(schema, "multipleOf").value_or(1), 1e-9);
  const double first = std::ceil(low / step);
  const double last = std::floor(high / step);
  double value = (low + high) / 2;
  if (first <= last) {
    const double start = std::clamp(std::ceil(1 / step), first, last);
    const auto offset = static_cast<double>(nth);
    value = step * (start + offset <= last ? start + offset : std::max(first, last - offset));
  }
  return is_integer ? Json(static_cast<std::int64_t>(std::clamp(value, -largest, largest)))
                    : Json(value);
}

Json string_instance(const Json& schema, std::size_t nth) {
  static const Json formats = parse_json(R"({
      "date-time": "2025-01-01T00:00:00Z", "date": "2025-01-01", "time": "00:00:00Z",
      "duration": "P1D", "email": "someone@example.com", "hostname": "example.com",
      "ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "uri": "https://example.com/",
      "url": "https://example.com/", "uuid": "00000000-0000-4000-8000-000000000000",
      "uuid4": "00000000-0000-4000-8000-000000000000"})");
  if (const Json& known = member(formats, text_member(schema, "format")); known.is_string()) {
    return known;
  }
  const std::size_t least = size_bound(schema, "minLength", 0);
  const std::size_t most = std::max(least, size_bound(schema, "maxLength", longest_string));
  if (const std::string pattern = text_member(schema, "pattern"); !pattern.empty()) {
    constexpr std::size_t most_tries = 64;
    std::string text = text_matching(pattern, nth);
    for (std::size_t more = nth + 1; text.size() < least && more < nth + most_tries; ++more) {
      text = text_matching(pattern, more + 1 < nth + most_tries ? more : least);
    }
    return text;
  }
  std::string text = nth == 0 ? "example" : std::format("{} example", nth);
  text.resize(std::clamp(text.size(), least, most), 'x');
  return text;
}

/// Adds what another schema asks of the same value.
void merge_schema(Json& schema, const Json& other) {
  for (const auto& [key, value] : other.items()) {
    Json& own = schema[key];
    if (key == "properties" && own.is_object() && value.is_object()) {
      merge_deeply(own, value);
    } else if ((key == "required" || key == "allOf") && own.is_array() && value.is_array()) {
      own.insert(own.end(), value.begin(), value.end());
    } else if (own.is_null()) {
      own = value;
    }
  }
}

class InstanceMaker {
 public:
  explicit InstanceMaker(const Json& root) : root_(root) {}

  /// Values with another `nth` differ where they can, for the items of a list.
  Json make(const Json& written, int depth, std::size_t nth) {
    const Json schema = flattened(written, depth);
    if (depth > deepest_instance || work_ > most_values) {
      return nullptr;
    }
    if (schema.contains("const")) {
      return member(schema, "const");
    }
    if (const auto& choices = items_of(member(schema, "enum")); !choices.empty()) {
      return choices[nth % choices.size()];
    }
    if (const Json& usual = member(schema, "default"); !usual.is_null() && nth == 0) {
      return usual;
    }
    const std::string type = type_of(schema, depth > generous_depth);
    if (type == "object") {
      return object(schema, depth, nth);
    }
    if (type == "array") {
      return array(schema, depth, nth);
    }
    if (type == "integer" || type == "number") {
      return number_instance(schema, type == "integer", nth);
    }
    if (type == "boolean") {
      return nth % 2 == 0;
    }
    return type == "null" ? Json() : string_instance(schema, nth);
  }

 private:
  [[nodiscard]] const Json& referred(const std::string& reference) const {
    static const Json none;
    try {
      return root_.at(Json::json_pointer(reference.substr(reference.find('#') + 1)));
    } catch (const Json::exception&) {
      return none;
    }
  }

  /// Deep down, it is the one that is least likely to lead deeper.
  static const Json& alternative(const Json& choices, int depth) {
    const auto rank = [&](const Json& choice) {
      const bool is_null = type_of(choice, false) == "null";
      const bool refers = choice.contains("$ref") || choice.contains("properties");
      // Among references, each is tried in turn as the depth grows.
      const auto turn =
          static_cast<std::size_t>(&choice - &choices.front() + depth) % choices.size();
      return depth <= generous_depth ? std::size_t{is_null}
             : refers                ? 2 + turn
                                     : std::size_t{!is_null};
    };
    return *std::ranges::min_element(items_of(choices), {}, rank);
  }

  /// The schema with what it refers to, all of `allOf`, and one of `anyOf` or `oneOf`.
  Json flattened(const Json& written, int depth) {
    Json schema =
        without(written, {"$ref", "allOf", "anyOf", "any_of", "oneOf", "$defs", "definitions"});
    if (++work_ > most_values || depth > deepest_instance) {
      return schema;
    }
    if (const std::string reference = text_member(written, "$ref"); !reference.empty()) {
      merge_schema(schema, flattened(referred(reference), depth + 1));
    }
    for (const Json& part : items_of(member(written, "allOf"))) {
      merge_schema(schema, flattened(part, depth + 1));
    }
    for (const char* key : {"anyOf", "oneOf"}) {
      if (const Json& choices = member_in_either_case(written, key); !items_of(choices).empty()) {
        merge_schema(schema, flattened(alternative(choices, depth), depth + 1));
      }
    }
    return schema;
  }

  Json object(const Json& schema, int depth, std::size_t nth) {
    Json value = Json::object();
    const Json properties = without(member(schema, "properties"), {});
    const Json& others = member(schema, "additionalProperties");
    const auto& required = items_of(member(schema, "required"));
    for (const auto& [name, property] : properties.items()) {
      const bool has_room =
          depth <= generous_depth && property != false && !schema.contains("maxProperties");
      if (has_room || std::ranges::find(required, Json(name)) != required.end()) {
        value[name] = make(property, depth + 1, nth);
      }
    }
    for (const Json& name : required) {
      if (name.is_string() && !value.contains(name.get<std::string>())) {
        value[name.get<std::string>()] = make(others, depth + 1, nth);
      }
    }
    for (std::size_t more = value.size();
         more < size_bound(schema, "minProperties", 0) && work_ <= most_values; ++more) {
      value[std::format("key{}", more)] = make(others, depth + 1, nth);
    }
    return value;
  }

  Json array(const Json& schema, int depth, std::size_t nth) {
    const Json& items = member(schema, "items");
    const auto& first =
        items_of(items.is_array() ? items : member_in_either_case(schema, "prefixItems"));
    const std::size_t wanted = std::max<std::size_t>(first.size(), depth <= generous_depth ? 1 : 0);
    const std::size_t size =
        std::max(size_bound(schema, "minItems", 0),
                 std::min(wanted, size_bound(schema, "maxItems", longest_string)));
    Json value = Json::array();
    for (std::size_t index = 0; index < size && work_ <= most_values; ++index) {
      value.push_back(make(index < first.size() ? first[index] : items, depth + 1, nth + index));
    }
    return value;
  }

  const Json& root_;
  std::size_t work_ = 0;
};

}  // namespace

Json instance_of(const Json& schema) {
  return InstanceMaker(schema).make(schema, 0, 0);
}

}  // namespace conform
