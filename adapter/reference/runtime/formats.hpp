#pragma once

#include <string>
#include <string_view>

#include "adapter/reference/runtime/scheduler.hpp"

namespace conform::reference {

/// The time in UTC, with as many decimals as it needs.
std::string rfc3339(Timestamp time);

/// The SHA-256 digest, as 64 lower-case hex digits.
std::string sha256_hex(std::string_view bytes);

}  // namespace conform::reference
