#pragma once

#include <string>
#include <vector>

#include "harness/evidence/evidence.hpp"

namespace conform::check {

/// Reads each file by its content, whatever it is called. `-` is standard input. Throws
/// std::runtime_error, naming the file, for one that cannot be read. `notes` gets a sentence for
/// each that holds nothing to judge. The result points into `files`.
Traffic read_trace_files(const std::vector<std::string>& files, std::vector<std::string>& notes);

}  // namespace conform::check
