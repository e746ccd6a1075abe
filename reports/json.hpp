#pragma once

#include <filesystem>
#include <string>

#include "harness/results/results.hpp"

namespace conform::reports {

/// The version of `schema/results.schema.json`. Adding a field does not change it.
inline constexpr int results_format = 1;

/// All that is known of a run, with one case a line.
std::string json_report(const RunResults& results);

/// The inverse of `json_report`. Throws std::runtime_error, naming the file.
RunResults read_json_report(const std::filesystem::path& file);

}  // namespace conform::reports
