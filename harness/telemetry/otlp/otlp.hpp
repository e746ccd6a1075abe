#pragma once

#include <cstdint>
#include <string_view>

#include "harness/telemetry/json_cursor.hpp"
#include "harness/telemetry/telemetry.hpp"

namespace conform {

enum class Signal : std::uint8_t { traces, logs };

/// Decodes an export request, or a `TracesData` or `LogsData` message. Throws `DecodeError`.
Telemetry decode_otlp_protobuf(std::string_view bytes, Signal signal);

/// Decodes such messages of either signal, as they are or each after its length in four bytes,
/// which is how the Collector's file exporter writes them. Throws `DecodeError`.
Telemetry decode_otlp_protobuf_file(std::string_view bytes);

/// Adds an OTLP/JSON document. Also reads what tools write besides the standard: snake_case keys,
/// enums by name, base64 ids, Tempo's `batches`, a bare `ResourceSpans`. Metrics are passed over.
/// Throws `DecodeError` for anything else: no other shape reads as empty.
void read_otlp_json(JsonCursor document, Telemetry& telemetry);

}  // namespace conform
