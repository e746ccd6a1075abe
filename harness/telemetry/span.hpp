#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "harness/telemetry/ids.hpp"

namespace conform {

/// Nanoseconds since the Unix epoch.
using Timestamp = std::uint64_t;

inline constexpr Timestamp one_millisecond = 1'000'000;

/// Numbered as in OTLP.
enum class SpanKind : std::uint8_t { unspecified, internal, server, client, producer, consumer };
enum class SpanStatus : std::uint8_t { unset, ok, error };

/// The names of `SpanKind`, `SpanStatus` and a log record's severities, in order.
inline constexpr std::array<std::string_view, 6> kind_names{"UNSPECIFIED", "INTERNAL", "SERVER",
                                                            "CLIENT",      "PRODUCER", "CONSUMER"};
inline constexpr std::array<std::string_view, 3> status_names{"UNSET", "OK", "ERROR"};
inline constexpr std::array<std::string_view, 25> severity_names{
    "UNSPECIFIED", "TRACE",  "TRACE2", "TRACE3", "TRACE4", "DEBUG",  "DEBUG2", "DEBUG3", "DEBUG4",
    "INFO",        "INFO2",  "INFO3",  "INFO4",  "WARN",   "WARN2",  "WARN3",  "WARN4",  "ERROR",
    "ERROR2",      "ERROR3", "ERROR4", "FATAL",  "FATAL2", "FATAL3", "FATAL4"};

/// The resource and instrumentation scope that a batch of spans or log records shares.
struct Origin {
  Json resource = Json::object();
  std::string scope;
  std::string scope_version;
  Json scope_attributes = Json::object();
  /// The format kept only whole milliseconds, so a short span may seem to take no time.
  bool has_coarse_times = false;
  /// The format may have put the spans' names in lower case.
  bool has_lower_case_names = false;

  bool operator==(const Origin& other) const;

  /// The resource's `telemetry.sdk.language`, or nothing.
  [[nodiscard]] std::string_view language() const;
};

/// Takes a value of `telemetry.sdk.language`.
constexpr bool is_javascript(std::string_view language) {
  return language == "nodejs" || language == "webjs";
}

struct SpanEvent {
  std::string name;
  Timestamp time = 0;
  Json attributes = Json::object();

  bool operator==(const SpanEvent&) const = default;
};

struct SpanLink {
  TraceId trace_id;
  SpanId span_id;
  Json attributes = Json::object();

  bool operator==(const SpanLink&) const = default;
};

/// An exported span. Ids are lower-case hex, and empty where OTLP has none or all zeros. All text
/// is valid UTF-8. Attributes keep their OTLP types; those that JSON lacks are written
/// `{"$double": "NaN" | "Infinity" | "-Infinity"}` and `{"$bytes": "<base64>"}`.
struct Span {
  SpanId id;
  SpanId parent;
  TraceId trace_id;
  std::string name;
  SpanKind kind = SpanKind::unspecified;
  SpanStatus status = SpanStatus::unset;
  /// The exporter said that the parent lives in another process.
  bool remote_parent = false;
  std::string status_description;
  Json attributes = Json::object();
  std::vector<SpanEvent> events;
  std::vector<SpanLink> links;
  Timestamp start = 0;
  Timestamp end = 0;
  std::uint64_t dropped_attributes = 0;
  /// Never null in a span that a reader made.
  std::shared_ptr<const Origin> origin;
  /// Its file, where several were read. It points into the list of those.
  std::string_view source;
};

/// An exported log record; ids, text and values are as in `Span`.
struct LogRecord {
  Json body;
  /// OTLP's severity number, 1 to 24, or 0 if the record has none.
  std::uint64_t severity = 0;
  std::string severity_text;
  std::string event_name;
  Json attributes = Json::object();
  std::string trace_id;
  std::string span_id;
  Timestamp time = 0;
  std::shared_ptr<const Origin> origin;
};

/// A double as an attribute holds it.
Json double_value(double number);

/// Whether a span that has no flags to say so has a remote parent: a server or a consumer answers
/// another process.
bool answers_another_process(const Span& span);

/// The text of a string, and an empty text for any other value.
inline std::string_view text_in(const Json& value) {
  const auto* text = value.get_ptr<const std::string*>();
  return text != nullptr ? std::string_view(*text) : "";
}

/// The members of an object, and none for any other value.
inline const Json::object_t& members_of(const Json& value) {
  static const Json::object_t none;
  const auto* members = value.get_ptr<const Json::object_t*>();
  return members != nullptr ? *members : none;
}

/// Milliseconds from `epoch` to `time`. Views hold these because jq's doubles cannot hold a
/// `Timestamp`.
double milliseconds_since(Timestamp epoch, Timestamp time);

/// Null unless both times are known and in order, so that it then satisfies no bound.
Json duration_view(Timestamp start, Timestamp end);

/// `{id, parent, trace_id, name, kind, status, status_description, attributes,
/// events: [{name, time, attributes}], links: [{target_trace_id, target_span_id, attributes}],
/// start, end, duration_ms, remote_parent, dropped_attributes, scope, scope_version,
/// scope_attributes, resource}`. `parent` and `status_description` are null when there is none.
/// The last four are left out of a span without an origin.
Json span_view(Span span, Timestamp epoch);

/// One member of that view, which is the span's own or is made in `room`. nullptr for a key that
/// the view lacks, or has from the origin.
const Json* span_member(const Span& span, std::string_view key, Timestamp epoch, Json& room);

/// `{body, level, severity, severity_text, event_name, attributes, trace_id, span_id, time, scope,
/// scope_version, scope_attributes, resource}`. `level` names the severity's range: TRACE, DEBUG,
/// INFO, WARN, ERROR or FATAL. `level`, `event_name` and the ids are null when there is none.
Json log_view(LogRecord record, Timestamp epoch);

}  // namespace conform
