#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "adapter/reference/observability/otel_sdk.hpp"
#include "adapter/reference/runtime/context.hpp"

namespace conform::observability {

/// The OpenTelemetry providers of one plan, which export to its loopback server. Every engine has
/// one: `engine.find<Telemetry>()`. It is flushed after each action.
class Telemetry {
 public:
  explicit Telemetry(reference::Engine& engine);

  /// The engine's own provider (observability §6), made on first use.
  Tracer& private_tracer();
  /// The application's provider, or null if the plan installs none.
  Tracer* global_tracer();

  /// Logs from anywhere, if the plan captures logs. Inside an invocation the record gets the
  /// correlation attributes, and the context of the active span if there is one (observability §7).
  void log(const reference::Context& context, LogRecord record);
  /// Logs a record as it stands, if the plan captures logs.
  void emit(const LogRecord& record, std::optional<SpanContext> span, reference::Timestamp time);

  void flush();
  /// The reply's `spans_ended`.
  Json spans_ended() const;

 private:
  OtlpTransport transport(std::string_view path) const;

  reference::Engine& engine_;
  const Json& section_;
  std::optional<Tracer> private_;
  std::optional<Tracer> global_;
  std::optional<Logger> logger_;
};

/// The internal event by which a log record reaches the observer that knows the active span.
inline constexpr std::string_view log_event_type = "LogEvent";
/// The record that such an event carries.
LogRecord log_record_of(const reference::TypedEvent& event);

/// The internal event of a save, which is dispatched only if the plan asks for its span.
inline constexpr std::string_view checkpoint_saved = "CheckpointSaved";

/// The internal events by which a span of the application's own gets its place among the engine's.
/// Both have its `id`. The first has its `name`, and the id of such a span `around` it, or null.
inline constexpr std::string_view user_span_started = "UserSpanStarted";
inline constexpr std::string_view user_span_ended = "UserSpanEnded";

/// Caller metadata under its attribute names.
Json user_attributes(const Json& metadata);
/// What every span and log record of an invocation carries (observability §5.6).
Json cross_cutting_attributes(const reference::Identity& identity, const Json& metadata);

}  // namespace conform::observability
