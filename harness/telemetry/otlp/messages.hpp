#pragma once

#include <bitset>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "harness/telemetry/otlp/otlp.hpp"

/// The part of OTLP's schema that evidence keeps, read in one way from both encodings.
///
/// Generated protobuf classes would not do: they reject a whole batch for one string that is not
/// UTF-8, and their JSON parser reads OTLP's hex ids as base64.
namespace conform::otlp {

class Value;

/// A field of a message, and what to do with its value or with each item of its list.
struct Field {
  /// 0 for a spelling that only JSON has.
  std::uint32_t number = 0;
  std::string_view name;
  absl::FunctionRef<void(Value&)> read;
  bool is_list = false;
};

/// The value of a field in one encoding. Each method throws `DecodeError` if it is of another type.
class Value {
 public:
  enum class Width : std::uint8_t { varint, fixed32, fixed64 };
  using Visitor = absl::FunctionRef<void(Value&)>;
  /// A bit for each known field that a message has.
  using Seen = std::bitset<32>;

  virtual ~Value() = default;

  /// The field's name. That of an unknown field is as it was written.
  [[nodiscard]] virtual std::string name() const = 0;
  /// Gives each known field of a message its value, or each item of its list, and visits the
  /// others.
  virtual Seen fields(std::initializer_list<Field> known, Visitor unknown) = 0;
  /// Adds the texts of a value that evidence has no use for.
  virtual void pass_over(std::vector<std::string>& texts) = 0;

  virtual std::string text() = 0;
  virtual std::string bytes() = 0;
  /// What should be the hex digits of an id. It lasts until the next value is read.
  virtual std::string_view id() = 0;
  virtual bool boolean() = 0;
  virtual Json integer() = 0;
  virtual double real() = 0;
  /// A count, a time, or the position of an enumerator among `names`.
  virtual std::uint64_t count(Width width, std::span<const std::string_view> names) = 0;
};

/// Adds an export request of the signal, or with none a JSON document of any. Throws `DecodeError`.
void read_request(Value& request, std::optional<Signal> signal, Telemetry& telemetry);

}  // namespace conform::otlp
