#pragma once

#include <span>
#include <string>

#include "harness/telemetry/span.hpp"

namespace conform {

/// OTLP/JSON that reads back as these spans, with a line for each run of them that shares an
/// origin. `marks` are added to each resource.
std::string otlp_json_lines(std::span<const Span> spans, const Json& marks = Json::object());
std::string otlp_json_lines(std::span<const LogRecord> records);

}  // namespace conform
