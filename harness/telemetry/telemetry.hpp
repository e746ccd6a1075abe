#pragma once

#include <array>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "harness/telemetry/langfuse/records.hpp"
#include "harness/telemetry/span.hpp"

namespace conform {

/// What a program exported, in whatever format. Every list is in the order of arrival.
struct Telemetry {
  std::vector<Span> spans;
  /// The spans that an adapter's global tracer provider exported.
  std::vector<Span> global_spans;
  std::vector<LogRecord> logs;
  /// The spans that a Langfuse SDK exported.
  std::vector<Span> langfuse_spans;
  /// The `{id, timestamp, type, body}` events sent to Langfuse's batch ingestion endpoint.
  std::vector<Json> langfuse_events;
  /// The file of the first event about each id, where several were read.
  std::map<std::string, std::string_view> event_sources;
  /// What Langfuse's exports held. In `Evidence`, also what Langfuse would make of its spans and
  /// events.
  LangfuseRecords langfuse;
  /// Those exports, without the fields that were moved into `langfuse`.
  std::vector<Json> langfuse_exports;
  /// The texts that nothing above keeps, as of metrics, in which a secret may leave too.
  std::vector<std::string> passed_over;

  void append(Telemetry more);

  /// Notes that all this came from one file, whose name must outlive it.
  void set_source(std::string_view file);

  /// Lets `change` rewrite the names and values that a mismatch, a timeline or a recording may
  /// quote in part. It must leave a text a text, and an object an object.
  void rewrite(const std::function<void(Json&)>& change);
};

/// One of the lists of spans in `Telemetry`.
using SpanList = std::vector<Span> Telemetry::*;
inline constexpr std::array span_lists{&Telemetry::spans, &Telemetry::global_spans,
                                       &Telemetry::langfuse_spans};

/// Input that is not what it should be; the message says what it is instead, where that is known.
class DecodeError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws `DecodeError` if an unknown key looks like a slip for a known one. A backend would ignore
/// it, and so would we: a span with `parentSpanID` would pass for a root.
void refuse_misspelling(std::string_view written, std::string_view known);

/// Removes each span that repeats an earlier one in every field, as a batch sent twice does. Spans
/// that share only their ids stay.
void drop_repeated_spans(std::vector<Span>& spans);

}  // namespace conform
