#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "adapter/reference/runtime/scheduler.hpp"

namespace conform::observability {

/// Names a span, to be a parent, the target of a link or the context of a log record.
struct SpanContext {
  std::array<std::uint8_t, 16> trace_id{};
  std::array<std::uint8_t, 8> span_id{};
};

/// Whether a value is a scalar other than null, or a list of such scalars of one type.
bool is_attribute_value(const Json& value);

/// A span that has started. Change it freely until `Tracer::end`. Attributes keep their JSON types,
/// a null one is left out, and one that no attribute can hold is written as JSON text.
struct Span {
  enum class Kind { internal, server, client };
  enum class Status { unset, ok, error };
  struct Event {
    std::string name;
    reference::Timestamp time;
    Json attributes;
  };

  /// Sets the status to ERROR, and records the conventional `exception` event.
  void fail(std::string description, const Json& type, const Json& message,
            reference::Timestamp time);

  SpanContext context;
  std::optional<SpanContext> parent;
  std::string name;
  Kind kind = Kind::internal;
  reference::Timestamp start;
  Json attributes = Json::object();
  std::vector<Event> events;
  std::vector<SpanContext> links;
  Status status = Status::unset;
  std::string status_description;
};

struct LogRecord {
  std::string level;  ///< `DEBUG`, `INFO`, `WARNING` or `ERROR`.
  std::string body;
  std::string event_name;  ///< Of a diagnostic that the spec names, else empty.
  Json attributes = Json::object();
};

/// Sends one OTLP export request, as protobuf.
using OtlpTransport = std::function<void(std::string request)>;

/// A tracer provider of the OpenTelemetry SDK, which is never the global one. It starts no thread.
class Tracer {
 public:
  Tracer(const std::string& scope, OtlpTransport transport);
  ~Tracer();
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  /// A span without a parent starts a new trace.
  Span start(std::string name, std::optional<SpanContext> parent, reference::Timestamp time);
  void end(const Span& span, reference::Timestamp time);
  /// Exports the spans that have ended, in that order.
  void flush();
  std::size_t ended() const { return ended_; }

 private:
  struct Sdk;
  std::unique_ptr<Sdk> sdk_;
  std::size_t ended_ = 0;
};

/// A logger provider of the OpenTelemetry SDK. It starts no thread.
class Logger {
 public:
  Logger(const std::string& scope, OtlpTransport transport);
  ~Logger();
  Logger(const Logger&) = delete;
  Logger& operator=(const Logger&) = delete;

  void emit(const LogRecord& record, std::optional<SpanContext> span, reference::Timestamp time);
  void flush();

 private:
  struct Sdk;
  std::unique_ptr<Sdk> sdk_;
};

}  // namespace conform::observability
