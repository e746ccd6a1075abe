#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <re2/re2.h>

namespace conform {

/// Compiles a user's pattern, in which `.` matches a line end too. Throws std::runtime_error, with
/// RE2's complaint, for a bad one.
std::shared_ptr<const RE2> compile_pattern(std::string_view pattern);

/// Whether the text is written as `<re:PATTERN>`.
bool is_pattern_token(std::string_view text);

/// The pattern of a `<re:PATTERN>`, or null for any other text. Throws as `compile_pattern` does.
std::shared_ptr<const RE2> compile_pattern_token(std::string_view text);

/// Writes a pattern as `<re:PATTERN>`.
std::string pattern_token(std::string_view pattern);

}  // namespace conform
