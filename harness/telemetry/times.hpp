#pragma once

#include <optional>
#include <string_view>

#include "harness/telemetry/span.hpp"

namespace conform {

/// Reads a time of RFC 3339 from 1970 on. As databases write them, a space may stand for the T, and
/// a time without a zone is in UTC.
std::optional<Timestamp> parse_time(std::string_view text);

}  // namespace conform
