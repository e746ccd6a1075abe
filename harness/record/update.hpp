#pragma once

#include <string>

#include "harness/check/inputs.hpp"

namespace conform::record {

/// Rewrites what the evidence contradicts in the expectation file at `path`, and leaves the rest of
/// its text. Bounds, `never_exported` and whatever else a recording would not write stay even if
/// they fail. Returns the number of changes. Throws std::runtime_error, with the file untouched.
std::size_t update_expectation(const std::string& path, const check::ExpectationFile& expectation,
                               const Evidence& evidence);

}  // namespace conform::record
