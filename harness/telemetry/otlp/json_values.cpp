#include "harness/telemetry/otlp/json_values.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

namespace conform::otlp {
namespace {

std::optional<std::uint64_t> position_in(std::span<const std::string_view> names,
                                         std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(found - names.begin());
}

/// `INFO` is 9, and `INFO2` to `INFO4` follow it.
std::optional<std::uint64_t> severity_named(std::string_view name) {
  const bool numbered = !name.empty() && name.back() >= '2' && name.back() <= '4';
  const std::uint64_t step = numbered ? static_cast<std::uint64_t>(name.back() - '0') : 1;
  const auto range = position_in(level_names, name.substr(0, name.size() - (numbered ? 1 : 0)));
  if (range) {
    return (*range * severities_per_level) + step;
  }
  return name == "UNSPECIFIED" ? std::optional(0) : std::nullopt;
}

/// Reads `SPAN_KIND_CLIENT`, `CLIENT` and `Client` alike.
std::optional<std::uint64_t> enumerator_named(Part part, std::string_view text) {
  const std::string name = absl::AsciiStrToUpper(text.substr(text.rfind('_') + 1));
  switch (part) {
    case Part::kind:
      return position_in(kind_names, name);
    case Part::status_code:
      return position_in(status_names, name);
    case Part::severity:
      return severity_named(name);
    default:
      return std::nullopt;
  }
}

/// Ids are hex, but writers that use protobuf's own JSON mapping send padded base64.
bool set_encoded_bytes(Builder& builder, const Field& field, std::string_view text) {
  std::string bytes;
  const bool decoded =
      field.type == Type::id && !text.ends_with('=')
          ? absl::HexStringToBytes(text, &bytes)
          : absl::Base64Unescape(text, &bytes) || absl::WebSafeBase64Unescape(text, &bytes);
  if (decoded) {
    builder.set_bytes(field, bytes);
  }
  return decoded;
}

bool is_unsigned_type(Type type) {
  return type == Type::varint || type == Type::fixed32 || type == Type::fixed64;
}

bool set_spelt_number(Builder& builder, const Field& field, std::string_view text) {
  if (double real = 0; field.type == Type::real && absl::SimpleAtod(text, &real)) {
    builder.set_real(real);
  } else if (std::int64_t integer = 0;
             field.type == Type::signed_varint && absl::SimpleAtoi(text, &integer)) {
    builder.set_value(integer);
  } else if (std::uint64_t count = 0;
             is_unsigned_type(field.type) && absl::SimpleAtoi(text, &count)) {
    builder.set_unsigned(field, count);
  } else if (const auto named = enumerator_named(field.part, text)) {
    builder.set_unsigned(field, *named);
  } else {
    return false;
  }
  return true;
}

bool set_number(Builder& builder, const Field& field, const Json& value) {
  constexpr double two_to_the_63 = 0x1p63;
  const auto real = value.get<double>();
  const bool whole = real == std::trunc(real);
  if (field.type == Type::real) {
    builder.set_real(real);
  } else if (field.type == Type::signed_varint && whole) {
    // JavaScript writes every whole double as `intValue`, even one that no integer can hold.
    const bool fits = value.is_number_unsigned()
                          ? std::in_range<std::int64_t>(value.get<std::uint64_t>())
                          : value.is_number_integer() || std::abs(real) < two_to_the_63;
    builder.set_value(fits ? Json(value.get<std::int64_t>()) : Json(real));
  } else if (is_unsigned_type(field.type) && whole && real >= 0 && real < 2 * two_to_the_63) {
    builder.set_unsigned(field, value.get<std::uint64_t>());
  } else {
    return false;
  }
  return true;
}

std::string_view described(Type type) {
  switch (type) {
    case Type::message:
      return "an object";
    case Type::list:
      return "a list of objects";
    case Type::text:
      return "a string";
    case Type::bytes:
      return "base64";
    case Type::id:
      return "an id in hex";
    case Type::boolean:
      return "true or false";
    case Type::real:
      return "a number";
    default:
      return "an integer";
  }
}

}  // namespace

void refuse_value(const Field& field, std::string_view found) {
  throw DecodeError(
      std::format("`{}` holds {} where OTLP has {}", field.name, found, described(field.type)));
}

void set_from_string(Builder& builder, const Field& field, std::string_view text) {
  if (field.type == Type::text) {
    builder.set_text(field, std::string(text));
    return;
  }
  const bool encoded = field.type == Type::id || field.type == Type::bytes;
  if (!(encoded ? set_encoded_bytes : set_spelt_number)(builder, field, text)) {
    constexpr std::size_t longest_quoted = 64;
    refuse_value(field, text.size() <= longest_quoted ? Json(text).dump() : "a long string");
  }
}

void set_from_literal(Builder& builder, const Field& field, const Json& value) {
  if (value.is_null()) {
    // Null stands for the default, but it is also all that `JSON.stringify` makes of a NaN.
    if (field.type == Type::real) {
      builder.set_real(std::numeric_limits<double>::quiet_NaN());
    }
  } else if (value.is_boolean() && field.type == Type::boolean) {
    builder.set_value(value);
  } else if (!value.is_number() || !set_number(builder, field, value)) {
    refuse_value(field, value.dump());
  }
}

}  // namespace conform::otlp
