#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace conform {

// RE2 patterns for the forms that volatile values have.
inline constexpr std::string_view uuid_form =
    "[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}";
inline constexpr std::string_view trace_id_form = "[0-9a-f]{32}";
inline constexpr std::string_view span_id_form = "[0-9a-f]{16}";
inline constexpr std::string_view date_form = R"(2\d{3}-\d\d-\d\d)";
inline constexpr std::string_view time_form = R"(\d\d:\d\d:\d\d(?:\.\d+)?)";
inline constexpr std::string_view address_form = "0x[[:xdigit:]]{9,16}";
inline constexpr std::string_view loopback_form = R"(127\.0\.0\.1:\d+)";
inline constexpr std::string_view number_form = R"(\d+(?:\.\d+)?(?:e[+-]?\d+)?)";

/// A part of a text that the next run will have otherwise.
struct VolatileValue {
  enum class Kind : std::uint8_t {
    uuid,
    trace_id,
    span_id,
    address,
    loopback,
    date,
    time,
    epoch,
    duration,
  };

  Kind kind;
  /// A view of the text that was searched.
  std::string_view text;
  /// For an epoch or a duration: `s`, `ms`, `us` or `ns`.
  std::string_view unit;
};

/// The volatile parts of a text, in order. An id is known by its form, a time by the clock or its
/// name, and a duration by its name; no other number is volatile. `lead` is what stands before the
/// text and may name it, such as `only/duration_ms:`.
std::vector<VolatileValue> volatile_values(std::string_view text, std::string_view lead = {});

/// How many of the unit make a second.
double per_second(std::string_view unit);

/// The text with `<id>` for each UUID, trace id and span id, and `<loopback>` for the receiver.
std::string without_ids(std::string_view text);

/// Whether the text is a UUID of version 4 in lower case, which is what `<uuid>` expects.
bool is_random_uuid(std::string_view text);

/// Whether an id or address has only zeros, which says that there is none.
bool is_blank_id(std::string_view text);

/// For a run of letters and digits in a name that looks drawn at random, or counted from far away,
/// an RE2 pattern for others of its form. Empty for any other word.
std::string random_word_pattern(std::string_view word);

}  // namespace conform
