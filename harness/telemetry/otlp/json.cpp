#include <algorithm>

#include <absl/strings/ascii.h>

#include "harness/telemetry/otlp/builder.hpp"
#include "harness/telemetry/otlp/json_values.hpp"
#include "harness/telemetry/otlp/otlp.hpp"

namespace conform {
namespace {

std::string camel_case(std::string_view snake_case) {
  std::string name;
  bool starts_word = false;
  for (const char letter : snake_case) {
    if (letter != '_') {
      name += starts_word ? absl::ascii_toupper(static_cast<unsigned char>(letter)) : letter;
    }
    starts_word = letter == '_';
  }
  return name;
}

const otlp::Field* field_named(otlp::Part message, std::string_view name) {
  const auto fields = otlp::fields_of(message);
  const auto found = std::ranges::find(fields, name, &otlp::Field::name);
  if (found != fields.end()) {
    return &*found;
  }
  return name.find('_') == std::string_view::npos ? nullptr
                                                  : field_named(message, camel_case(name));
}

/// The digits of such a field would match a secret by chance.
bool names_time_or_id(std::string_view key) {
  const std::string name = camel_case(key);
  return name.ends_with("UnixNano") || name == "traceId" || name == "spanId";
}

void pass_over(JsonCursor value, bool is_generated, otlp::Builder& builder) {
  if (value.is_object()) {
    value.members([&](std::string_view key, JsonCursor inner) {
      pass_over(inner, names_time_or_id(key), builder);
    });
  } else if (value.is_list()) {
    value.items([&](JsonCursor item) { pass_over(item, is_generated, builder); });
  } else if (const Json single = value.value(); !is_generated) {
    builder.pass_over(text_in(single));
  }
}

void read_members(JsonCursor object, otlp::Builder& builder);

void read_value(const otlp::Field& field, JsonCursor value, bool in_list, otlp::Builder& builder) {
  if (value.is_text()) {
    otlp::set_from_string(builder, field, value.text());
  } else if (value.is_object()) {
    if (!in_list && field.type != otlp::Type::message) {
      otlp::refuse_value(field, "an object");
    }
    builder.enter(field);
    read_members(value, builder);
  } else if (value.is_list()) {
    if (in_list || field.type != otlp::Type::list) {
      otlp::refuse_value(field, in_list ? "a list of lists" : "a list");
    }
    value.items([&](JsonCursor item) { read_value(field, item, true, builder); });
  } else {
    otlp::set_from_literal(builder, field, value.value());
  }
}

/// Reads the fields of the builder's open message, and closes it.
void read_members(JsonCursor object, otlp::Builder& builder) {
  object.members([&](std::string_view name, JsonCursor value) {
    const otlp::Field* field = field_named(builder.open_message(), name);
    if (field == nullptr) {
      builder.meet_unknown(name);
    } else {
      builder.meet(*field);
    }
    if (field == nullptr || field->part == otlp::Part::unused) {
      pass_over(value, false, builder);
    } else {
      read_value(*field, value, false, builder);
    }
  });
  builder.leave();
}

}  // namespace

void read_otlp_json(JsonCursor document, Telemetry& telemetry) {
  otlp::Builder builder(telemetry);
  builder.begin(otlp::Part::json_document);
  read_members(document, builder);
}

}  // namespace conform
