#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include "harness/telemetry/json_cursor.hpp"

/// What the readers of this folder share. Each function throws `DecodeError` for bad data.
namespace conform::backends {

using Attributes = absl::InlinedVector<Member, 16>;

/// A key of an object, and what to do with its value unless that is null.
struct Field {
  std::string_view name;
  absl::FunctionRef<void(JsonCursor)> read;
};

/// Reads a value as the field of its key. Any other key is passed over, unless it looks like a
/// slip.
void read_field(std::string_view key, JsonCursor value, std::initializer_list<Field> fields,
                Telemetry& telemetry);

/// `read_field` for each member of an object.
void read_fields(JsonCursor object, std::initializer_list<Field> fields, Telemetry& telemetry);

// Each of these gives the function that reads a value into its argument.

inline auto text_into(std::string& text) {
  return [&text](JsonCursor value) { text = value.text(); };
}

/// An id in hex, which may start with `0x` or lack its leading zeros.
template <typename Id>
auto id_into(Id& id) {
  return [&id](JsonCursor value) {
    const std::string_view written = value.text();
    const std::optional<Id> read = Id::from_hex(written.substr(written.starts_with("0x") ? 2 : 0));
    if (!read) {
      value.refuse("an id of up to " + std::to_string(Id::digits) + " hex digits");
    }
    id = *read;
  };
}

/// A time or a duration that is written in microseconds. A negative one wraps around.
Timestamp microseconds_in(JsonCursor value);

/// A span without a start has no known end either.
inline Timestamp end_after(Timestamp start, Timestamp duration) {
  return start != 0 ? start + duration : 0;
}

inline auto microseconds_into(Timestamp& time) {
  return [&time](JsonCursor value) { time = microseconds_in(value); };
}

/// These read `client`, `CLIENT` and `SpanKind.CLIENT` alike.
SpanKind kind_called(std::string_view word);
SpanStatus status_called(std::string_view word);

/// Takes the tags in which OpenTelemetry's exporters put a span's status and scope. Returns whether
/// this is one.
bool take_standard_tag(std::string_view key, const Json& value, Span& span, Origin& origin);

/// What a format does to the types of attributes.
enum class TypeLoss : std::uint8_t { lists_are_text, all_is_text, integers_are_doubles };

/// Undoes that loss for an attribute whose type the conventions give.
void restore_type(std::string_view key, Json& value, TypeLoss loss);

void restore_types(auto& attributes, TypeLoss loss) {
  for (auto& [key, value] : attributes) {
    restore_type(key, value, loss);
  }
}

}  // namespace conform::backends
