#pragma once

#include <cstdint>
#include <span>
#include <string_view>

/// The part of OTLP's schema that evidence keeps, as one table for both encodings.
///
/// Generated protobuf classes would not do: they reject a whole batch for one string that is not
/// UTF-8, and their JSON parser reads OTLP's hex ids as base64.
namespace conform::otlp {

/// What a field holds: first the messages, then the single values.
enum class Part : std::uint8_t {
  json_document,
  traces_data,
  logs_data,
  resource_spans,
  resource_logs,
  scope_spans,
  scope_logs,
  resource,
  scope,
  span,
  event,
  link,
  status,
  log_record,
  attribute,
  any_value,
  array_value,
  map_value,

  trace_id,
  span_id,
  parent_id,
  name,
  version,
  kind,
  flags,
  start_time,
  end_time,
  observed_time,
  dropped_attributes,
  status_message,
  status_code,
  severity,
  severity_text,
  key,
  value,
  bytes_value,
  /// A field that OTLP defines and evidence has no use for.
  unused,
};

/// How a field is encoded.
enum class Type : std::uint8_t {
  message,
  /// A repeated message.
  list,
  text,
  bytes,
  id,
  boolean,
  signed_varint,
  /// A count or an enumeration.
  varint,
  fixed32,
  fixed64,
  real,
};

struct Field {
  /// 0 for a spelling that only JSON has.
  std::uint32_t number;
  std::string_view name;
  Part part;
  Type type;
};

/// The fields of a message.
std::span<const Field> fields_of(Part message);

}  // namespace conform::otlp
