#pragma once

#include <vector>

#include "harness/telemetry/json_cursor.hpp"

/// The formats in which tools save OpenTelemetry's spans. Each reader adds one JSON document, and
/// throws `DecodeError` for bad data.
namespace conform {

/// A trace as Jaeger's UI downloads it, or `{data: [...]}` of such traces.
void read_jaeger(JsonCursor document, Telemetry& telemetry);

/// OTLP/JSON with `batches`, as Tempo serves it and Grafana downloads it.
void read_tempo(JsonCursor document, Telemetry& telemetry);

/// A span of Zipkin's version 2.
void read_zipkin(JsonCursor document, Telemetry& telemetry);

/// Once a file is read, puts the server's half of each span that Zipkin shares between two services
/// under the client's half.
void join_shared_zipkin_spans(std::vector<Span>& spans);

/// A span as Python's console exporter prints it or as Phoenix exports it, or Phoenix's
/// `{data: [...]}` or `{spans: [...]}` of them.
void read_python_spans(JsonCursor document, Telemetry& telemetry);

}  // namespace conform
