#include "harness/telemetry/otlp/schema.hpp"

#include <array>

namespace conform::otlp {
namespace {

constexpr auto json_document_fields = std::to_array<Field>({
    {0, "resourceSpans", Part::resource_spans, Type::list},
    {0, "resourceLogs", Part::resource_logs, Type::list},
    {0, "resourceMetrics", Part::unused, Type::list},
    // Grafana Tempo's name for `resourceSpans`.
    {0, "batches", Part::resource_spans, Type::list},
    // Java's logging exporter writes what `resourceSpans` would list, without the wrapper.
    {0, "resource", Part::resource, Type::message},
    {0, "scopeSpans", Part::scope_spans, Type::list},
    {0, "scopeLogs", Part::scope_logs, Type::list},
    {0, "scopeMetrics", Part::unused, Type::list},
});

constexpr auto traces_data_fields = std::to_array<Field>({
    {1, "resourceSpans", Part::resource_spans, Type::list},
});

constexpr auto logs_data_fields = std::to_array<Field>({
    {1, "resourceLogs", Part::resource_logs, Type::list},
});

constexpr auto resource_spans_fields = std::to_array<Field>({
    {1, "resource", Part::resource, Type::message},
    {2, "scopeSpans", Part::scope_spans, Type::list},
    {3, "schemaUrl", Part::unused, Type::text},
    // The name before OTLP 0.15.
    {1000, "instrumentationLibrarySpans", Part::scope_spans, Type::list},
});

constexpr auto resource_logs_fields = std::to_array<Field>({
    {1, "resource", Part::resource, Type::message},
    {2, "scopeLogs", Part::scope_logs, Type::list},
    {3, "schemaUrl", Part::unused, Type::text},
});

constexpr auto scope_spans_fields = std::to_array<Field>({
    {1, "scope", Part::scope, Type::message},
    {2, "spans", Part::span, Type::list},
    {3, "schemaUrl", Part::unused, Type::text},
    {0, "instrumentationLibrary", Part::scope, Type::message},
});

constexpr auto scope_logs_fields = std::to_array<Field>({
    {1, "scope", Part::scope, Type::message},
    {2, "logRecords", Part::log_record, Type::list},
    {3, "schemaUrl", Part::unused, Type::text},
});

constexpr auto resource_fields = std::to_array<Field>({
    {1, "attributes", Part::attribute, Type::list},
});

constexpr auto scope_fields = std::to_array<Field>({
    {1, "name", Part::name, Type::text},
    {2, "version", Part::version, Type::text},
    {3, "attributes", Part::attribute, Type::list},
});

constexpr auto span_fields = std::to_array<Field>({
    {1, "traceId", Part::trace_id, Type::id},
    {2, "spanId", Part::span_id, Type::id},
    {4, "parentSpanId", Part::parent_id, Type::id},
    {5, "name", Part::name, Type::text},
    {6, "kind", Part::kind, Type::varint},
    {7, "startTimeUnixNano", Part::start_time, Type::fixed64},
    {8, "endTimeUnixNano", Part::end_time, Type::fixed64},
    {9, "attributes", Part::attribute, Type::list},
    {10, "droppedAttributesCount", Part::dropped_attributes, Type::varint},
    {11, "events", Part::event, Type::list},
    {13, "links", Part::link, Type::list},
    {15, "status", Part::status, Type::message},
    {16, "flags", Part::flags, Type::fixed32},
});

constexpr auto event_fields = std::to_array<Field>({
    {1, "timeUnixNano", Part::start_time, Type::fixed64},
    {2, "name", Part::name, Type::text},
    {3, "attributes", Part::attribute, Type::list},
});

constexpr auto link_fields = std::to_array<Field>({
    {1, "traceId", Part::trace_id, Type::id},
    {2, "spanId", Part::span_id, Type::id},
    {4, "attributes", Part::attribute, Type::list},
});

constexpr auto status_fields = std::to_array<Field>({
    {2, "message", Part::status_message, Type::text},
    {3, "code", Part::status_code, Type::varint},
});

constexpr auto log_record_fields = std::to_array<Field>({
    {1, "timeUnixNano", Part::start_time, Type::fixed64},
    {2, "severityNumber", Part::severity, Type::varint},
    {3, "severityText", Part::severity_text, Type::text},
    {5, "body", Part::any_value, Type::message},
    {6, "attributes", Part::attribute, Type::list},
    {9, "traceId", Part::trace_id, Type::id},
    {10, "spanId", Part::span_id, Type::id},
    {11, "observedTimeUnixNano", Part::observed_time, Type::fixed64},
    {12, "eventName", Part::name, Type::text},
});

constexpr auto attribute_fields = std::to_array<Field>({
    {1, "key", Part::key, Type::text},
    {2, "value", Part::any_value, Type::message},
});

constexpr auto any_value_fields = std::to_array<Field>({
    {1, "stringValue", Part::value, Type::text},
    {2, "boolValue", Part::value, Type::boolean},
    {3, "intValue", Part::value, Type::signed_varint},
    {4, "doubleValue", Part::value, Type::real},
    {5, "arrayValue", Part::array_value, Type::message},
    {6, "kvlistValue", Part::map_value, Type::message},
    {7, "bytesValue", Part::bytes_value, Type::bytes},
});

constexpr auto array_value_fields = std::to_array<Field>({
    {1, "values", Part::any_value, Type::list},
});

constexpr auto map_value_fields = std::to_array<Field>({
    {1, "values", Part::attribute, Type::list},
});

/// In the order of `Part`.
constexpr auto messages = std::to_array<std::span<const Field>>({
    json_document_fields,
    traces_data_fields,
    logs_data_fields,
    resource_spans_fields,
    resource_logs_fields,
    scope_spans_fields,
    scope_logs_fields,
    resource_fields,
    scope_fields,
    span_fields,
    event_fields,
    link_fields,
    status_fields,
    log_record_fields,
    attribute_fields,
    any_value_fields,
    array_value_fields,
    map_value_fields,
});
static_assert(messages.size() == static_cast<std::size_t>(Part::map_value) + 1);

}  // namespace

std::span<const Field> fields_of(Part message) {
  return messages.at(static_cast<std::size_t>(message));
}

}  // namespace conform::otlp
