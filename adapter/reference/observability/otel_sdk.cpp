#include "adapter/reference/observability/otel_sdk.hpp"

#include <algorithm>
#include <map>

#include <opentelemetry/exporters/otlp/otlp_log_recordable.h>
#include <opentelemetry/exporters/otlp/otlp_recordable.h>
#include <opentelemetry/exporters/otlp/otlp_recordable_utils.h>
#include <opentelemetry/proto/collector/logs/v1/logs_service.pb.h>
#include <opentelemetry/proto/collector/trace/v1/trace_service.pb.h>
#include <opentelemetry/sdk/logs/exporter.h>
#include <opentelemetry/sdk/logs/logger_provider.h>
#include <opentelemetry/sdk/logs/simple_log_record_processor_factory.h>
#include <opentelemetry/sdk/trace/exporter.h>
#include <opentelemetry/sdk/trace/random_id_generator.h>
#include <opentelemetry/sdk/trace/simple_processor_factory.h>
#include <opentelemetry/sdk/trace/tracer_provider.h>

namespace conform::observability {
namespace {

namespace otel = opentelemetry;
namespace otlp = opentelemetry::exporter::otlp;
namespace sdk = opentelemetry::sdk;

/// Keeps an export request to a few megabytes, however large the invocation.
constexpr std::size_t max_batch = 2048;

/// Collects what the SDK exports, to be sent as one OTLP request by whoever flushes. The SDK's own
/// HTTP exporter starts a thread, and cannot say why an export failed.
template <class Exporter, class Recordable, class OtlpRecordable, class Request>
class BatchExporter final : public Exporter {
 public:
  explicit BatchExporter(OtlpTransport transport) : transport_(std::move(transport)) {}

  std::unique_ptr<Recordable> MakeRecordable() noexcept override {
    return std::make_unique<OtlpRecordable>();
  }
  sdk::common::ExportResult Export(
      const otel::nostd::span<std::unique_ptr<Recordable>>& records) noexcept override {
    std::move(records.begin(), records.end(), std::back_inserter(batch_));
    return sdk::common::ExportResult::kSuccess;
  }
  bool ForceFlush(std::chrono::microseconds /*timeout*/) noexcept override { return true; }
  bool Shutdown(std::chrono::microseconds /*timeout*/) noexcept override { return true; }

  /// Sends the batch if it holds at least `minimum` records.
  void send(std::size_t minimum) {
    if (batch_.size() >= minimum) {
      Request request;
      otlp::OtlpRecordableUtils::PopulateRequest(
          otel::nostd::span<std::unique_ptr<Recordable>>(batch_.data(), batch_.size()), &request);
      batch_.clear();
      transport_(request.SerializeAsString());
    }
  }

 private:
  OtlpTransport transport_;
  std::vector<std::unique_ptr<Recordable>> batch_;
};

using SpanExporter =
    BatchExporter<sdk::trace::SpanExporter, sdk::trace::Recordable, otlp::OtlpRecordable,
                  otel::proto::collector::trace::v1::ExportTraceServiceRequest>;
using LogExporter =
    BatchExporter<sdk::logs::LogRecordExporter, sdk::logs::Recordable, otlp::OtlpLogRecordable,
                  otel::proto::collector::logs::v1::ExportLogsServiceRequest>;

template <std::size_t size>
otel::nostd::span<const std::uint8_t, size> id_bytes(const std::array<std::uint8_t, size>& id) {
  return {id.data(), size};
}

/// Gives the SDK the ids that a span was promised when it started. The SDK takes links only as a
/// span starts, and a dispatcher learns of its links later, so a span reaches it once it has ended.
struct PromisedIds final : sdk::trace::IdGenerator {
  PromisedIds() : IdGenerator(true) {}
  otel::trace::SpanId GenerateSpanId() noexcept override {
    return otel::trace::SpanId(id_bytes(next.span_id));
  }
  otel::trace::TraceId GenerateTraceId() noexcept override {
    return otel::trace::TraceId(id_bytes(next.trace_id));
  }

  SpanContext next;
};

template <class Element, class Stored, class Visitor>
bool visit_array(const Json& array, const Visitor& visit) {
  const auto elements = std::make_unique<Element[]>(array.size());
  for (std::size_t index = 0; index < array.size(); ++index) {
    elements[index] = Element(array[index].template get_ref<const Stored&>());
  }
  return visit(otel::nostd::span<const Element>(elements.get(), array.size()));
}

/// A JSON object, as the SDK reads attributes.
class JsonAttributes final : public otel::common::KeyValueIterable {
 public:
  using Callback =
      otel::nostd::function_ref<bool(otel::nostd::string_view, otel::common::AttributeValue)>;

  explicit JsonAttributes(const Json& object) : object_(object) {}

  std::size_t size() const noexcept override { return object_.size(); }
  bool ForEachKeyValue(Callback callback) const noexcept override {
    for (auto entry = object_.begin(); entry != object_.end(); ++entry) {
      auto visit = [&](const otel::common::AttributeValue& value) {
        return callback(entry.key(), value);
      };
      if (!entry->is_null() && !visit_value(*entry, visit)) {
        return false;
      }
    }
    return true;
  }

 private:
  using Visitor = otel::nostd::function_ref<bool(const otel::common::AttributeValue&)>;

  static bool visit_value(const Json& value, Visitor visit) {
    if (!is_attribute_value(value)) {
      return visit(otel::nostd::string_view(json_text(value)));
    }
    if (value.is_array()) {
      return visit_elements(value, visit);
    }
    if (value.is_string()) {
      return visit(otel::nostd::string_view(value.get_ref<const std::string&>()));
    }
    if (value.is_boolean()) {
      return visit(value.get<bool>());
    }
    return value.is_number_float() ? visit(value.get<double>()) : visit(value.get<std::int64_t>());
  }

  static bool visit_elements(const Json& array, Visitor visit) {
    if (array.empty() || array.front().is_string()) {
      return visit_array<otel::nostd::string_view, std::string>(array, visit);
    }
    if (array.front().is_boolean()) {
      return visit_array<bool, bool>(array, visit);
    }
    if (array.front().is_number_float()) {
      return visit_array<double, double>(array, visit);
    }
    const auto integers = array.get<std::vector<std::int64_t>>();
    return visit(otel::nostd::span<const std::int64_t>(integers.data(), integers.size()));
  }

  const Json& object_;
};

otel::trace::SpanContext sdk_context(const SpanContext& context) {
  return {otel::trace::TraceId(id_bytes(context.trace_id)),
          otel::trace::SpanId(id_bytes(context.span_id)),
          otel::trace::TraceFlags(otel::trace::TraceFlags::kIsSampled), false};
}

class Links final : public otel::trace::SpanContextKeyValueIterable {
 public:
  explicit Links(const std::vector<SpanContext>& targets) : targets_(targets) {}

  std::size_t size() const noexcept override { return targets_.size(); }
  bool ForEachKeyValue(otel::nostd::function_ref<bool(otel::trace::SpanContext,
                                                      const otel::common::KeyValueIterable&)>
                           callback) const noexcept override {
    return std::ranges::all_of(targets_, [&](const SpanContext& target) {
      return callback(sdk_context(target), otel::common::NoopKeyValueIterable());
    });
  }

 private:
  const std::vector<SpanContext>& targets_;
};

otel::common::SystemTimestamp system_time(reference::Timestamp time) {
  return otel::common::SystemTimestamp(time.time_since_epoch());
}

/// The SDK takes a span's duration from its steady times.
otel::common::SteadyTimestamp steady_time(reference::Timestamp time) {
  return otel::common::SteadyTimestamp(time.time_since_epoch());
}

sdk::resource::Resource engine_resource() {
  return sdk::resource::Resource::Create({{"service.name", "conform-reference"}});
}

otel::logs::Severity severity_of(const std::string& level) {
  using enum otel::logs::Severity;
  static const std::map<std::string, otel::logs::Severity> severities{
      {"DEBUG", kDebug}, {"INFO", kInfo}, {"WARNING", kWarn}, {"ERROR", kError}};
  return severities.at(level);
}

}  // namespace

bool is_attribute_value(const Json& value) {
  const auto is_scalar = [](const Json& json) { return json.is_primitive() && !json.is_null(); };
  if (!value.is_array()) {
    return is_scalar(value);
  }
  // JSON has two types of integer where attributes have one.
  return std::all_of(value.begin(), value.end(), [&](const Json& element) {
    return element.is_number_integer()
               ? value.front().is_number_integer()
               : is_scalar(element) && element.type() == value.front().type();
  });
}

void Span::fail(std::string description, const Json& type, const Json& message,
                reference::Timestamp time) {
  status = Status::error;
  status_description = std::move(description);
  events.push_back({.name = "exception",
                    .time = time,
                    .attributes = {{"exception.type", type}, {"exception.message", message}}});
}

struct Tracer::Sdk {
  sdk::trace::RandomIdGenerator random_ids;
  SpanExporter* exporter = nullptr;  ///< This and the next belong to the provider.
  PromisedIds* ids = nullptr;
  std::unique_ptr<sdk::trace::TracerProvider> provider;
  otel::nostd::shared_ptr<otel::trace::Tracer> tracer;
};

Tracer::Tracer(const std::string& scope, OtlpTransport transport) : sdk_(std::make_unique<Sdk>()) {
  auto exporter = std::make_unique<SpanExporter>(std::move(transport));
  auto ids = std::make_unique<PromisedIds>();
  sdk_->exporter = exporter.get();
  sdk_->ids = ids.get();
  sdk_->provider = std::make_unique<sdk::trace::TracerProvider>(
      sdk::trace::SimpleSpanProcessorFactory::Create(std::move(exporter)), engine_resource(),
      std::make_unique<sdk::trace::AlwaysOnSampler>(), std::move(ids));
  sdk_->tracer = sdk_->provider->GetTracer(scope);
}

Tracer::~Tracer() = default;

Span Tracer::start(std::string name, std::optional<SpanContext> parent, reference::Timestamp time) {
  Span span;
  if (parent) {
    span.context.trace_id = parent->trace_id;
  } else {
    sdk_->random_ids.GenerateTraceId().CopyBytesTo(
        {span.context.trace_id.data(), otel::trace::TraceId::kSize});
  }
  sdk_->random_ids.GenerateSpanId().CopyBytesTo(
      {span.context.span_id.data(), otel::trace::SpanId::kSize});
  span.parent = parent;
  span.name = std::move(name);
  span.start = time;
  return span;
}

void Tracer::end(const Span& span, reference::Timestamp time) {
  using otel::trace::SpanKind;
  using otel::trace::StatusCode;
  constexpr std::array kinds{SpanKind::kInternal, SpanKind::kServer, SpanKind::kClient};
  constexpr std::array statuses{StatusCode::kUnset, StatusCode::kOk, StatusCode::kError};

  otel::trace::StartSpanOptions options;
  options.start_system_time = system_time(span.start);
  options.start_steady_time = steady_time(span.start);
  options.kind = kinds.at(static_cast<std::size_t>(span.kind));
  if (span.parent) {
    options.parent = sdk_context(*span.parent);
  }
  sdk_->ids->next = span.context;
  const auto recording = sdk_->tracer->StartSpan(span.name, JsonAttributes(span.attributes),
                                                 Links(span.links), options);
  for (const Span::Event& event : span.events) {
    recording->AddEvent(event.name, system_time(event.time), JsonAttributes(event.attributes));
  }
  recording->SetStatus(statuses.at(static_cast<std::size_t>(span.status)), span.status_description);
  recording->End({.end_steady_time = steady_time(time)});
  ++ended_;
  sdk_->exporter->send(max_batch);
}

void Tracer::flush() {
  sdk_->exporter->send(1);
}

struct Logger::Sdk {
  LogExporter* exporter = nullptr;  ///< It belongs to the provider.
  std::unique_ptr<sdk::logs::LoggerProvider> provider;
  otel::nostd::shared_ptr<otel::logs::Logger> logger;
};

Logger::Logger(const std::string& scope, OtlpTransport transport) : sdk_(std::make_unique<Sdk>()) {
  auto exporter = std::make_unique<LogExporter>(std::move(transport));
  sdk_->exporter = exporter.get();
  sdk_->provider = std::make_unique<sdk::logs::LoggerProvider>(
      sdk::logs::SimpleLogRecordProcessorFactory::Create(std::move(exporter)), engine_resource());
  sdk_->logger = sdk_->provider->GetLogger(scope, scope);
}

Logger::~Logger() = default;

void Logger::emit(const LogRecord& record, std::optional<SpanContext> span,
                  reference::Timestamp time) {
  auto recording = sdk_->logger->CreateLogRecord();
  recording->SetTimestamp(system_time(time));
  recording->SetObservedTimestamp(system_time(time));
  recording->SetSeverity(severity_of(record.level));
  recording->SetBody(otel::nostd::string_view(record.body));
  if (!record.event_name.empty()) {
    recording->SetEventId(0, record.event_name);
  }
  JsonAttributes(record.attributes).ForEachKeyValue([&](auto key, const auto& value) {
    recording->SetAttribute(key, value);
    return true;
  });
  if (span) {
    const otel::trace::SpanContext context = sdk_context(*span);
    recording->SetTraceId(context.trace_id());
    recording->SetSpanId(context.span_id());
    recording->SetTraceFlags(context.trace_flags());
  }
  sdk_->logger->EmitLogRecord(std::move(recording));
  sdk_->exporter->send(max_batch);
}

void Logger::flush() {
  sdk_->exporter->send(1);
}

}  // namespace conform::observability
