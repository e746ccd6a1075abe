#pragma once

#include <string>
#include <vector>

#include "harness/check/traces.hpp"

namespace conform::check {

/// Reads OTLP as JSON, JSON Lines or protobuf, and Langfuse's exports, plain or gzipped, whatever
/// the files are called. `-` is standard input. Throws std::runtime_error, naming the file, for one
/// in any other shape. `notes` gets a sentence for each file that holds nothing to judge.
Traces read_trace_files(const std::vector<std::string>& files, std::vector<std::string>& notes);

}  // namespace conform::check
