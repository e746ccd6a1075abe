#include "harness/telemetry/otlp/writer.hpp"

#include <algorithm>
#include <array>

namespace conform {
namespace {

Json written_attributes(const Json& attributes);

Json written_value(const Json& value) {
  if (value.is_array()) {
    Json items = Json::array();
    for (const Json& item : value) {
      items.push_back(written_value(item));
    }
    return {{"arrayValue", {{"values", items}}}};
  }
  if (value.is_object()) {
    for (const auto& [own, standard] :
         {std::pair{"$double", "doubleValue"}, {"$bytes", "bytesValue"}}) {
      if (value.size() == 1 && member(value, own).is_string()) {
        return {{standard, value[own]}};
      }
    }
    return {{"kvlistValue", {{"values", written_attributes(value)}}}};
  }
  if (value.is_number_integer()) {
    return {{"intValue", json_text(value)}};
  }
  const char* key = value.is_string()    ? "stringValue"
                    : value.is_boolean() ? "boolValue"
                                         : "doubleValue";
  return value.is_null() ? Json::object() : Json{{key, value}};
}

Json written_attributes(const Json& attributes) {
  Json list = Json::array();
  for (const auto& [key, value] : members_of(attributes)) {
    list.push_back({{"key", key}, {"value", written_value(value)}});
  }
  return list;
}

Json written_record(const Span& span) {
  constexpr unsigned parent_is_local = 0x100;
  constexpr unsigned parent_is_remote = 0x300;
  Json written = {
      {"traceId", span.trace_id},
      {"spanId", span.id},
      {"parentSpanId", span.parent},
      {"flags", span.remote_parent ? parent_is_remote : parent_is_local},
      {"name", span.name},
      {"kind", static_cast<int>(span.kind)},
      {"startTimeUnixNano", std::to_string(span.start)},
      {"endTimeUnixNano", std::to_string(span.end)},
      {"attributes", written_attributes(span.attributes)},
      {"droppedAttributesCount", span.dropped_attributes},
      {"status", {{"code", static_cast<int>(span.status)}, {"message", span.status_description}}}};
  for (const SpanEvent& event : span.events) {
    written["events"].push_back({{"name", event.name},
                                 {"timeUnixNano", std::to_string(event.time)},
                                 {"attributes", written_attributes(event.attributes)}});
  }
  for (const SpanLink& link : span.links) {
    written["links"].push_back({{"traceId", link.trace_id},
                                {"spanId", link.span_id},
                                {"attributes", written_attributes(link.attributes)}});
  }
  return written;
}

Json written_record(const LogRecord& record) {
  return {{"timeUnixNano", std::to_string(record.time)},
          {"severityNumber", record.severity},
          {"severityText", record.severity_text},
          {"eventName", record.event_name},
          {"body", written_value(record.body)},
          {"attributes", written_attributes(record.attributes)},
          {"traceId", record.trace_id},
          {"spanId", record.span_id}};
}

/// `keys` name the lists of resources, of scopes and of records.
template <typename Record>
std::string written_lines(std::span<const Record> records, const Json& marks,
                          const std::array<const char*, 3>& keys) {
  std::string text;
  for (auto next = records.begin(); next != records.end();) {
    const Origin& origin = *next->origin;
    Json scope = {{"scope",
                   {{"name", origin.scope},
                    {"version", origin.scope_version},
                    {"attributes", written_attributes(origin.scope_attributes)}}}};
    for (; next != records.end() && next->origin.get() == &origin; ++next) {
      scope[keys[2]].push_back(written_record(*next));
    }
    Json attributes = origin.resource;
    attributes.update(marks);
    Json resource = {{"resource", {{"attributes", written_attributes(attributes)}}}};
    resource[keys[1]].push_back(std::move(scope));
    Json line;
    line[keys[0]].push_back(std::move(resource));
    text += json_text(line) + '\n';
  }
  return text;
}

}  // namespace

std::string otlp_json_lines(std::span<const Span> spans, const Json& marks) {
  return written_lines(spans, marks, {"resourceSpans", "scopeSpans", "spans"});
}

std::string otlp_json_lines(std::span<const LogRecord> records) {
  return written_lines(records, Json::object(), {"resourceLogs", "scopeLogs", "logRecords"});
}

}  // namespace conform
