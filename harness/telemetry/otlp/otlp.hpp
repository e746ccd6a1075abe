#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "harness/telemetry/json_cursor.hpp"
#include "harness/telemetry/telemetry.hpp"

namespace conform {

enum class Signal : std::uint8_t { traces, logs };

/// Decodes an export request, or a `TracesData` or `LogsData` message. Throws `DecodeError`.
Telemetry decode_otlp_protobuf(std::string_view bytes, Signal signal);

/// Decodes such a message of any signal. Metrics are passed over. Throws `DecodeError`.
Telemetry decode_otlp_protobuf(std::string_view bytes);

/// The `google.rpc.Status` with which a request in protobuf is refused.
std::string protobuf_status(std::string_view message);

/// Adds an OTLP/JSON document. Also reads what tools write besides the standard: snake_case keys,
/// enums by name, base64 ids, Tempo's `batches`, a bare `ResourceSpans`. Metrics are passed over.
/// Throws `DecodeError` for anything else: no other shape reads as empty.
void read_otlp_json(JsonCursor document, Telemetry& telemetry);

}  // namespace conform
