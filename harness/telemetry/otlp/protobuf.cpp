#include <algorithm>
#include <bit>
#include <format>

#include "harness/base/text.hpp"
#include "harness/telemetry/otlp/builder.hpp"
#include "harness/telemetry/otlp/otlp.hpp"

namespace conform {
namespace {

enum class WireType : std::uint8_t { varint = 0, fixed64 = 1, delimited = 2, fixed32 = 5 };

/// One field of a protobuf message; it has either `number` or `bytes`.
struct WireField {
  std::uint64_t tag = 0;
  WireType type{};
  std::uint64_t number = 0;
  std::string_view bytes;
};

std::string_view take_bytes(std::string_view& rest, std::uint64_t count) {
  if (count > rest.size()) {
    throw DecodeError("it ends in the middle of a field");
  }
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

std::uint64_t take_varint(std::string_view& rest) {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::uint64_t byte = static_cast<unsigned char>(take_bytes(rest, 1).front());
    number |= (byte & 0x7FU) << shift;
    if (byte < 0x80U) {
      return number;
    }
  }
  throw DecodeError("a number is longer than 64 bits");
}

std::uint64_t take_fixed(std::string_view& rest, std::size_t width) {
  std::uint64_t number = 0;
  unsigned shift = 0;
  for (const char byte : take_bytes(rest, width)) {
    number |= std::uint64_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  return number;
}

WireField take_field(std::string_view& rest) {
  const std::uint64_t key = take_varint(rest);
  WireField field;
  field.tag = key >> 3U;
  field.type = WireType(key & 7U);
  if (field.tag == 0) {
    throw DecodeError("a field has the number 0");
  }
  switch (field.type) {
    case WireType::varint:
      field.number = take_varint(rest);
      return field;
    case WireType::fixed64:
    case WireType::fixed32:
      field.number = take_fixed(rest, field.type == WireType::fixed64 ? 8 : 4);
      return field;
    case WireType::delimited:
      field.bytes = take_bytes(rest, take_varint(rest));
      return field;
  }
  throw DecodeError(std::format("field {} has the wire type {}", field.tag, key & 7U));
}

WireType wire_type_of(otlp::Type type) {
  switch (type) {
    case otlp::Type::boolean:
    case otlp::Type::signed_varint:
    case otlp::Type::varint:
      return WireType::varint;
    case otlp::Type::fixed32:
      return WireType::fixed32;
    case otlp::Type::fixed64:
    case otlp::Type::real:
      return WireType::fixed64;
    default:
      return WireType::delimited;
  }
}

void read_message(std::string_view bytes, otlp::Builder& builder);

void read_field(const otlp::Field& field, const WireField& wire, otlp::Builder& builder) {
  if (wire.type != wire_type_of(field.type)) {
    throw DecodeError(std::format("field {} is not encoded as `{}` is", wire.tag, field.name));
  }
  switch (field.type) {
    case otlp::Type::message:
    case otlp::Type::list:
      builder.enter(field);
      return read_message(wire.bytes, builder);
    case otlp::Type::text:
      return builder.set_text(field, valid_utf8(wire.bytes));
    case otlp::Type::bytes:
    case otlp::Type::id:
      return builder.set_bytes(field, wire.bytes);
    case otlp::Type::boolean:
      return builder.set_value(wire.number != 0);
    case otlp::Type::signed_varint:
      return builder.set_value(static_cast<std::int64_t>(wire.number));
    case otlp::Type::real:
      return builder.set_real(std::bit_cast<double>(wire.number));
    default:
      return builder.set_unsigned(field, wire.number);
  }
}

/// Reads the fields of the builder's open message, and closes it.
void read_message(std::string_view bytes, otlp::Builder& builder) {
  const auto fields = otlp::fields_of(builder.open_message());
  while (!bytes.empty()) {
    const WireField wire = take_field(bytes);
    const auto field = std::ranges::find(fields, wire.tag, &otlp::Field::number);
    if (field == fields.end()) {
      builder.meet_unknown(std::to_string(wire.tag));
    } else {
      builder.meet(*field);
    }
    if (field == fields.end() || field->part == otlp::Part::unused) {
      builder.pass_over(wire.bytes);
    } else {
      read_field(*field, wire, builder);
    }
  }
  builder.leave();
}

/// A message does not say which signal it holds, but a log record cannot be read as a span.
Telemetry decode_either_signal(std::string_view message) {
  try {
    return decode_otlp_protobuf(message, Signal::traces);
  } catch (const DecodeError& as_traces) {
    try {
      return decode_otlp_protobuf(message, Signal::logs);
    } catch (const DecodeError&) {
      throw as_traces;
    }
  }
}

}  // namespace

Telemetry decode_otlp_protobuf(std::string_view bytes, Signal signal) {
  const bool traces = signal == Signal::traces;
  Telemetry telemetry;
  otlp::Builder builder(telemetry);
  try {
    builder.begin(traces ? otlp::Part::traces_data : otlp::Part::logs_data);
    read_message(bytes, builder);
  } catch (const DecodeError& error) {
    throw DecodeError(
        std::format("not OTLP {} in protobuf: {}", traces ? "traces" : "logs", error.what()));
  }
  return telemetry;
}

Telemetry decode_otlp_protobuf_file(std::string_view bytes) {
  if (!bytes.starts_with('\0')) {
    return decode_either_signal(bytes);
  }
  constexpr std::size_t prefix = 4;
  Telemetry telemetry;
  while (!bytes.empty()) {
    std::size_t length = 0;
    for (const char byte : bytes.substr(0, prefix)) {
      length = (length << 8U) | static_cast<unsigned char>(byte);
    }
    if (prefix + length > bytes.size()) {
      throw DecodeError("not OTLP in length-prefixed protobuf: it ends in the middle of a message");
    }
    telemetry.append(decode_either_signal(bytes.substr(prefix, length)));
    bytes.remove_prefix(prefix + length);
  }
  return telemetry;
}

}  // namespace conform
