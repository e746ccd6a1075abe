#include <algorithm>
#include <bit>
#include <format>

#include <absl/strings/escaping.h>
#include <re2/re2.h>

#include "harness/base/text.hpp"
#include "harness/telemetry/otlp/messages.hpp"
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

class ProtobufValue final : public otlp::Value {
 public:
  ProtobufValue(WireField wire, const otlp::Field* field) : wire_(wire), field_(field) {}

  [[nodiscard]] std::string name() const override {
    return field_ != nullptr ? std::string(field_->name) : std::to_string(wire_.tag);
  }

  Seen fields(std::initializer_list<otlp::Field> known, Visitor unknown) override {
    Seen seen;
    for (std::string_view rest = as(WireType::delimited).bytes; !rest.empty();) {
      const WireField wire = take_field(rest);
      const otlp::Field* field = std::ranges::find(known, wire.tag, &otlp::Field::number);
      ProtobufValue value(wire, field != known.end() ? field : nullptr);
      if (field != known.end()) {
        seen[static_cast<std::size_t>(field - known.begin())] = true;
        field->read(value);
      } else {
        unknown(value);
      }
    }
    return seen;
  }

  void pass_over(std::vector<std::string>& texts) override {
    if (!wire_.bytes.empty()) {
      texts.emplace_back(wire_.bytes);
    }
  }

  std::string text() override { return valid_utf8(as(WireType::delimited).bytes); }
  std::string bytes() override { return std::string(as(WireType::delimited).bytes); }
  std::string_view id() override {
    thread_local std::string digits;
    return digits = absl::BytesToHexString(as(WireType::delimited).bytes);
  }
  bool boolean() override { return as(WireType::varint).number != 0; }
  Json integer() override { return static_cast<std::int64_t>(as(WireType::varint).number); }
  double real() override { return std::bit_cast<double>(as(WireType::fixed64).number); }

  std::uint64_t count(Width width, std::span<const std::string_view> /*names*/) override {
    const WireType fixed = width == Width::fixed32 ? WireType::fixed32 : WireType::fixed64;
    return as(width == Width::varint ? WireType::varint : fixed).number;
  }

 private:
  [[nodiscard]] const WireField& as(WireType type) const {
    if (wire_.type != type) {
      throw DecodeError(std::format("field {} is not encoded as `{}` is", wire_.tag, name()));
    }
    return wire_;
  }

  WireField wire_;
  const otlp::Field* field_;
};

/// Whether the test holds for each field of a message that has this number.
bool each_field(std::string_view message, std::uint64_t tag,
                absl::FunctionRef<bool(std::string_view)> test) {
  while (!message.empty()) {
    if (const WireField field = take_field(message); field.tag == tag && !test(field.bytes)) {
      return false;
    }
  }
  return true;
}

/// A metric has an instrument's name where a span has its trace id, and has no times of its own.
bool is_metric(std::string_view record) {
  static const RE2 instrument(R"([A-Za-z_][\w./: -]*)");
  bool is_named = false;
  while (!record.empty()) {
    const WireField field = take_field(record);
    if (field.type != WireType::delimited) {
      return false;
    }
    is_named = is_named || (field.tag == 1 && RE2::FullMatch(field.bytes, instrument));
  }
  return is_named;
}

bool holds_metrics(std::string_view request) {
  std::size_t metrics = 0;
  const auto in_scope = [&](std::string_view scope) {
    return each_field(scope, 2, [&](std::string_view record) {
      ++metrics;
      return is_metric(record);
    });
  };
  const auto in_resource = [&](std::string_view batch) { return each_field(batch, 2, in_scope); };
  try {
    return each_field(request, 1, in_resource) && metrics > 0;
  } catch (const DecodeError&) {
    return false;
  }
}

}  // namespace

Telemetry decode_otlp_protobuf(std::string_view bytes, Signal signal) {
  const bool traces = signal == Signal::traces;
  Telemetry telemetry;
  try {
    ProtobufValue request({.type = WireType::delimited, .bytes = bytes}, nullptr);
    otlp::read_request(request, signal, telemetry);
  } catch (const DecodeError& error) {
    throw DecodeError(
        std::format("not OTLP {} in protobuf: {}", traces ? "traces" : "logs", error.what()));
  }
  return telemetry;
}

/// A message does not say which signal it holds, but a log record cannot be read as a span.
Telemetry decode_otlp_protobuf(std::string_view bytes) {
  if (holds_metrics(bytes)) {
    return {.passed_over = {std::string(bytes)}};
  }
  try {
    return decode_otlp_protobuf(bytes, Signal::traces);
  } catch (const DecodeError& as_traces) {
    Telemetry as_logs;
    try {
      as_logs = decode_otlp_protobuf(bytes, Signal::logs);
    } catch (const DecodeError&) {
      throw as_traces;
    }
    // A damaged span may read as a log record, but as one that says nothing.
    const auto says_nothing = [](const LogRecord& record) {
      return record.time == 0 && record.body.is_null() && record.attributes.empty();
    };
    if (std::ranges::all_of(as_logs.logs, says_nothing)) {
      throw;
    }
    return as_logs;
  }
}

std::string protobuf_status(std::string_view message) {
  // The code INVALID_ARGUMENT, and then the key of the message.
  std::string status = "\x08\x03\x12";
  std::size_t length = message.size();
  for (; length >= 0x80U; length >>= 7U) {
    status += static_cast<char>(length | 0x80U);
  }
  return (status += static_cast<char>(length)).append(message);
}

}  // namespace conform
