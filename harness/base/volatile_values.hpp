#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace conform {

/// An RE2 pattern for a UUID of any version, in either case.
inline constexpr std::string_view uuid_form =
    "[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}";

/// Whether the text is a UUID of version 4 in lower case, which is what `<uuid>` expects.
bool is_random_uuid(std::string_view text);

/// The text with `<id>` for each UUID, trace id and span id, and `<loopback>` for the receiver.
std::string without_ids(std::string text);

/// An RE2 pattern for a mismatch's text that leaves open what differs from run to run: measured
/// times, timestamps, ids and addresses. Nothing if the text holds none of these. `path` is where
/// the text was observed, which may say that it is a time.
std::optional<std::string> volatile_pattern(std::string_view text, std::string_view path = {});

}  // namespace conform
