#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "adapter/protocol/json.hpp"

namespace conform {

/// A small value that fits a JSON Schema, or a schema in Gemini's dialect. It is always the same.
/// `not`, `if` and references to other documents are not heeded.
Json instance_of(const Json& schema);

/// A short text that a regular expression matches, in which each repetition that allows it has up
/// to `more` rounds beyond its least. Lookarounds and backreferences are not heeded.
std::string text_matching(std::string_view pattern, std::size_t more);

}  // namespace conform
