#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/telemetry/otlp/otlp.hpp"
#include "harness/telemetry/otlp/schema.hpp"

namespace conform::otlp {

/// Makes spans and log records from the fields that a decoder meets, in whatever order they come.
/// Every method throws `DecodeError` on what OTLP does not allow.
class Builder {
 public:
  explicit Builder(Telemetry& telemetry)
      : telemetry_(telemetry), records_(telemetry.spans.size() + telemetry.logs.size()) {}

  /// Opens a top-level message.
  void begin(Part document);
  /// Opens a message, or one element of a list, in the open message.
  void enter(const Field& field);
  /// Closes the open message. One that held unknown fields and nothing else of substance is
  /// refused, since it is in some other shape and would read as empty.
  void leave();

  /// Notes a field of the open message. A decoder calls one of these for each field, even an empty
  /// one.
  void meet(const Field& field);
  void meet_unknown(std::string_view name);
  /// Keeps a text that no span or log record will hold.
  void pass_over(std::string_view text);

  /// Each sets a field of the open message.
  void set_text(const Field& field, std::string text);
  void set_bytes(const Field& field, std::string_view bytes);
  void set_unsigned(const Field& field, std::uint64_t number);
  void set_value(Json value);
  void set_real(double number);

  [[nodiscard]] Part open_message() const { return frames_.back().message; }

 private:
  struct Frame {
    Part message{};
    /// Where this message's entries start in `attributes_` and `origins_`.
    std::size_t first_attribute = 0;
    std::size_t first_origin = 0;
    std::uint64_t flags = 0;
    bool has_substance = false;
    std::string unknown_field;
    std::string key;
    /// What a nested message handed up: a value, a log's body, or a resource's attributes.
    Json value;
  };

  void push(Part message);
  void store(Frame& closed);
  Json take_attributes(const Frame& closed);
  std::string& text_of(Part part);

  Telemetry& telemetry_;
  std::size_t records_;
  std::vector<Frame> frames_;
  std::vector<Member> attributes_;
  /// Origins whose resource is not known yet; the last is that of the open scope.
  std::vector<std::shared_ptr<Origin>> origins_;
};

}  // namespace conform::otlp
