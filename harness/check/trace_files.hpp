#pragma once

#include <string>
#include <vector>

#include "harness/check/traces.hpp"

namespace conform::check {

/// Adds OTLP as JSON, JSON Lines or protobuf, or a Langfuse export, plain or gzipped. Throws
/// DecodeError for any other shape.
void read_trace_bytes(std::string bytes, Traces& traces);

/// Reads each file by its content, whatever it is called. `-` is standard input. Throws
/// std::runtime_error, naming the file, for one that cannot be read. `notes` gets a sentence for
/// each that holds nothing to judge.
Traces read_trace_files(const std::vector<std::string>& files, std::vector<std::string>& notes);

}  // namespace conform::check
