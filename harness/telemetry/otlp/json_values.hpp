#pragma once

#include <string_view>

#include "harness/telemetry/otlp/builder.hpp"

/// The ways in which OTLP/JSON writers spell a single value. Each function sets `field` of the
/// builder's open message, or throws `DecodeError` if the field cannot hold such a value.
namespace conform::otlp {

void set_from_string(Builder& builder, const Field& field, std::string_view text);

/// `value` is a number, a boolean or null.
void set_from_literal(Builder& builder, const Field& field, const Json& value);

/// Throws the `DecodeError` for a field that holds `found`.
[[noreturn]] void refuse_value(const Field& field, std::string_view found);

}  // namespace conform::otlp
