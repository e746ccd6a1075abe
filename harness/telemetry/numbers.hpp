#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include <absl/strings/numbers.h>

#include "harness/telemetry/span.hpp"

namespace conform {

/// Whether the value is a number without a fraction, such as 3 or 3.0.
inline bool is_whole(const Json& value) {
  return value.is_number() && value.get<double>() == std::trunc(value.get<double>());
}

/// A number, or the text of a finite one.
inline std::optional<double> number_in(const Json& value) {
  if (double number = 0; value.is_string() && absl::SimpleAtod(text_in(value), &number)) {
    return std::isfinite(number) ? std::optional(number) : std::nullopt;
  }
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

/// A whole number that fits in 64 bits, which may be written as 3, 3.0 or "3".
inline std::optional<std::int64_t> count_in(const Json& value) {
  if (value.is_number_integer()) {
    const auto count = value.get<std::int64_t>();
    return count >= 0 || !value.is_number_unsigned() ? std::optional(count) : std::nullopt;
  }
  const std::optional<double> number = value.is_null() ? std::nullopt : number_in(value);
  return number && std::abs(*number) < 0x1p63 && is_whole(*number)
             ? std::optional(static_cast<std::int64_t>(*number))
             : std::nullopt;
}

}  // namespace conform
