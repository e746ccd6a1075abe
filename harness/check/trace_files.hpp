#pragma once

#include <string>
#include <vector>

#include "harness/check/traces.hpp"

namespace conform::check {

/// Adds OTLP as JSON, JSON Lines or protobuf, or a Langfuse export, plain or gzipped. Throws
/// DecodeError for any other shape.
void read_trace_bytes(std::string bytes, Traces& traces);

/// Whether there is such a file, and it starts as one of traces does, be it damaged or in a format
/// that is refused. A report does not.
bool may_hold_traces(const std::string& file);

/// Reads each file by its content, whatever it is called. `-` is standard input. Throws
/// std::runtime_error, naming the file, for one that cannot be read. `notes` gets a sentence for
/// each that holds nothing to judge.
Traces read_trace_files(const std::vector<std::string>& files, std::vector<std::string>& notes);

}  // namespace conform::check
