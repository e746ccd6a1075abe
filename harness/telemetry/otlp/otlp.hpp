#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "harness/telemetry/span.hpp"

namespace conform {

/// Spans and log records in the order in which they were written.
struct Telemetry {
  std::vector<Span> spans;
  std::vector<LogRecord> logs;
  /// The texts that neither keeps, as of metrics and trace states, in which a secret may leave too.
  std::vector<std::string> passed_over;

  void append(Telemetry more);
};

/// Input that is not what it should be; the message says what it is instead, where that is known.
class DecodeError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class Signal : std::uint8_t { traces, logs };

/// Decodes an export request, or a `TracesData` or `LogsData` message. Throws `DecodeError`.
Telemetry decode_otlp_protobuf(std::string_view bytes, Signal signal);

/// Decodes any number of OTLP/JSON documents, one after another as in JSON Lines.
/// Also reads what tools write besides the standard: snake_case keys, enums by
/// name, base64 ids, Tempo's `batches`, a bare `ResourceSpans`, a list of documents. Metrics are
/// passed over. Throws `DecodeError` for anything else: no other shape reads as empty.
Telemetry decode_otlp_json(std::string_view text);

/// Removes each span that repeats an earlier one in every field, as a batch sent twice does. Spans
/// that share only their ids stay.
void drop_repeated_spans(std::vector<Span>& spans);

}  // namespace conform
