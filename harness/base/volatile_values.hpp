#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace conform {

/// An RE2 pattern for a mismatch's text that leaves open what differs from run to run: measured
/// times, timestamps, ids and addresses. Nothing if the text holds none of these. `path` is where
/// the text was observed, which may say that it is a time.
std::optional<std::string> volatile_pattern(std::string_view text, std::string_view path = {});

}  // namespace conform
