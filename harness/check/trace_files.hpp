#pragma once

#include <string>
#include <vector>

#include "harness/check/inputs.hpp"

namespace conform::check {

/// Reads each file by its content, whatever it is called. `-` is standard input. Throws
/// std::runtime_error, naming the file, for one that cannot be read. `gathered` gets a note for
/// each that holds nothing to judge, and the faults of a saved run. The result points into `files`.
Traffic read_trace_files(const std::vector<std::string>& files, Gathered& gathered);

}  // namespace conform::check
