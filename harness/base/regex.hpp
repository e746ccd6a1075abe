#pragma once

#include <memory>
#include <string>

#include <re2/re2.h>

namespace conform {

/// Throws std::runtime_error, with RE2's complaint, for a bad pattern.
std::shared_ptr<const RE2> compile_pattern(const std::string& pattern);

}  // namespace conform
