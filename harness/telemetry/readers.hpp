#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "harness/telemetry/input.hpp"
#include "harness/telemetry/telemetry.hpp"

namespace conform {

/// About two million spans, which take several times this much memory.
inline constexpr std::size_t max_trace_file_bytes = std::size_t{2} << 30U;

/// Reads a trace file, plain or compressed, in whichever format it is. Throws `DecodeError` for any
/// other shape.
Telemetry read_telemetry(const Input& input);
Telemetry read_telemetry(std::string bytes);

/// Reads any number of OTLP/JSON documents. Throws `DecodeError`, also for another known format.
Telemetry decode_otlp_json(std::string_view text);

}  // namespace conform
