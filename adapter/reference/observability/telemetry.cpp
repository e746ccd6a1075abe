#include "adapter/reference/observability/telemetry.hpp"

#include <format>

#include "adapter/reference/provider/http.hpp"
#include "adapter/reference/runtime/engine.hpp"

namespace conform::observability {
namespace {

constexpr const char* instrumentation_scope = "openarmature";

}  // namespace

Telemetry::Telemetry(reference::Engine& engine)
    : engine_(engine), section_(member(engine.plan(), "otel")) {}

Tracer& Telemetry::private_tracer() {
  if (!private_) {
    private_.emplace(instrumentation_scope, transport("private/v1/traces"));
  }
  return *private_;
}

Tracer* Telemetry::global_tracer() {
  if (!global_ && section_.contains("global_provider")) {
    global_.emplace("application", transport("global/v1/traces"));
  }
  return global_ ? &*global_ : nullptr;
}

void Telemetry::log(const reference::Context& context, LogRecord record) {
  if (!section_.contains("logs")) {
    return;
  }
  if (const reference::Identity* identity = context.identity()) {
    record.attributes.update(cross_cutting_attributes(*identity, *context.metadata()));
  }
  if (context.identity() == nullptr || !section_.contains("observer")) {
    emit(record, std::nullopt, context.scheduler().timestamp());
    return;
  }
  context.dispatch(reference::TypedEvent{.type = std::string(log_event_type),
                                         .fields = {{"level", record.level},
                                                    {"body", record.body},
                                                    {"event_name", record.event_name},
                                                    {"attributes", record.attributes}},
                                         .internal = true});
}

void Telemetry::emit(const LogRecord& record, std::optional<SpanContext> span,
                     reference::Timestamp time) {
  if (!logger_ && section_.contains("logs")) {
    logger_.emplace(instrumentation_scope, transport("private/v1/logs"));
  }
  if (logger_ && record.level != "DEBUG") {
    logger_->emit(record, span, time);
  }
}

void Telemetry::flush() {
  if (private_) {
    private_->flush();
  }
  if (global_) {
    global_->flush();
  }
  if (logger_) {
    logger_->flush();
  }
}

Json Telemetry::spans_ended() const {
  return {{"private", private_ ? private_->ended() : 0},
          {"global", global_ ? global_->ended() : 0}};
}

OtlpTransport Telemetry::transport(std::string_view path) const {
  const std::string url = std::format("{}/otlp/{}", text_member(engine_.plan(), "loopback"), path);
  return [url](std::string request) {
    const provider::HttpReply reply = provider::send({.url = url,
                                                      .headers = {},
                                                      .content_type = "application/x-protobuf",
                                                      .body = std::move(request)});
    if (!reply.succeeded()) {
      throw reference::PlanError(std::format("the export to {} failed with status {}: {}{}", url,
                                             reply.status, reply.fault, reply.body));
    }
  };
}

LogRecord log_record_of(const reference::TypedEvent& event) {
  return {.level = text_member(event.fields, "level"),
          .body = text_member(event.fields, "body"),
          .event_name = text_member(event.fields, "event_name"),
          .attributes = event.fields.at("attributes")};
}

Json user_attributes(const Json& metadata) {
  Json attributes = Json::object();
  for (const auto& [key, value] : metadata.items()) {
    attributes["openarmature.user." + key] = value;
  }
  return attributes;
}

Json cross_cutting_attributes(const reference::Identity& identity, const Json& metadata) {
  Json attributes = user_attributes(metadata);
  attributes["openarmature.correlation_id"] = identity.correlation_id;
  if (identity.session_id) {
    attributes["openarmature.session_id"] = *identity.session_id;
  }
  return attributes;
}

}  // namespace conform::observability
