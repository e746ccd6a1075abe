#include <algorithm>
#include <array>
#include <format>
#include <numeric>
#include <optional>

#include <absl/strings/ascii.h>
#include <simdjson.h>

#include "harness/base/parallel.hpp"
#include "harness/telemetry/encoding.hpp"
#include "harness/telemetry/otlp/builder.hpp"
#include "harness/telemetry/otlp/json_values.hpp"
#include "harness/telemetry/otlp/otlp.hpp"

namespace conform {
namespace {

/// A format that people take for OTLP, and a top-level key that gives it away.
struct ForeignShape {
  std::string_view key;
  std::string_view name;
};

constexpr auto foreign_shapes = std::to_array<ForeignShape>({
    {"context", "the output of Python's console exporter"},
    {"SpanContext", "the output of Go's stdout exporter"},
    {"localEndpoint", "Zipkin's format"},
    {"traceID", "Jaeger's format"},
    {"data", "the reply of a query API such as Jaeger's"},
    {"observations",
     "a Langfuse export, which must keep to the limit on JSON nesting, and be alone in its file or "
     "on its line"},
    {"batch", "a Langfuse ingestion batch"},
    {"traceEvents", "Chrome's trace format"},
});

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

/// Takes the JSON parser's events (its SAX interface) to a builder.
class OtlpEvents {
 public:
  bool null() { return literal(nullptr); }
  bool boolean(bool value) { return literal(value); }
  bool number_integer(std::int64_t value) { return literal(value); }
  bool number_unsigned(std::uint64_t value) { return literal(value); }
  bool number_float(double value, std::string_view /*text*/) { return literal(value); }
  static bool binary(const Json::binary_t& /*value*/) { return false; }

  bool string(std::string_view text) {
    if (const otlp::Field* field = field_of_single_value()) {
      otlp::set_from_string(builder_, *field, text);
    } else if (!skips_generated_) {
      builder_.pass_over(text);
    }
    return true;
  }

  bool key(std::string_view name) {
    skips_generated_ = skipped_depth_ > 0 && names_time_or_id(name);
    if (skipped_depth_ > 0) {
      return true;
    }
    const otlp::Field* field = field_named(builder_.open_message(), name);
    if (field != nullptr) {
      builder_.meet(*field);
    } else {
      note_unknown(name);
    }
    places_.back().field = field != nullptr && field->part != otlp::Part::unused ? field : nullptr;
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    if (!builder_.is_inside_document()) {
      builder_.begin(otlp::Part::json_document);
      foreign_shape_ = {};
    } else if (skip_container()) {
      return true;
    } else if (const Place& place = places_.back();
               place.in_list || place.field->type == otlp::Type::message) {
      builder_.enter(*place.field);
    } else {
      otlp::refuse_value(*place.field, "an object");
    }
    places_.emplace_back();
    return true;
  }

  bool start_array(std::size_t /*size*/) {
    if (!builder_.is_inside_document() || skip_container()) {
      return true;
    }
    Place& place = places_.back();
    if (place.in_list || place.field->type != otlp::Type::list) {
      otlp::refuse_value(*place.field, place.in_list ? "a list of lists" : "a list");
    }
    place.in_list = true;
    return true;
  }

  bool end_object() {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
    } else {
      builder_.leave();
      places_.pop_back();
    }
    return true;
  }

  bool end_array() {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
    } else if (!places_.empty()) {
      places_.back().in_list = false;
    }
    return true;
  }

  bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& error) {
    foreign_shape_ = {};  // Whatever the format, this is what is wrong with it.
    // The parser's own position counts from the current document, and its quotation is unbounded.
    std::string_view reason = error.what();
    reason = reason.substr(0, std::min(reason.find("; last read"), reason.find(" '")));
    const std::size_t after_position = reason.find("syntax error");
    throw DecodeError(std::string(reason.substr(
        after_position != std::string_view::npos ? after_position : reason.find(' ') + 1)));
  }

  /// The other format that the current document seems to be in, if any.
  [[nodiscard]] std::string_view foreign_shape() const { return foreign_shape_; }
  Telemetry take() { return builder_.take(); }

 private:
  /// The position in an open message. `field` is null while its value is to be skipped.
  struct Place {
    const otlp::Field* field = nullptr;
    bool in_list = false;
  };

  bool literal(const Json& value) {
    if (const otlp::Field* field = field_of_single_value()) {
      otlp::set_from_literal(builder_, *field, value);
    }
    return true;
  }

  [[nodiscard]] const otlp::Field* field_of_single_value() const {
    if (places_.empty()) {
      throw DecodeError("found a single value where OTLP has an object");
    }
    return places_.back().field;
  }

  bool skip_container() {
    skipped_depth_ += places_.back().field == nullptr ? 1U : 0U;
    return skipped_depth_ > 0;
  }

  void note_unknown(std::string_view name) {
    builder_.meet_unknown(name);
    if (places_.size() > 1) {
      return;
    }
    const auto* shape = std::ranges::find(foreign_shapes, name, &ForeignShape::key);
    if (shape != foreign_shapes.end()) {
      foreign_shape_ = shape->name;
    }
  }

  otlp::Builder builder_;
  std::vector<Place> places_;
  std::size_t skipped_depth_ = 0;
  bool skips_generated_ = false;
  std::string_view foreign_shape_;
};

/// An input iterator that moves its owner's pointer, because the parser does not say where a
/// document ended.
struct SharedCursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char& operator*() const { return **at; }
  SharedCursor& operator++() {
    ++*at;
    return *this;
  }
  bool operator==(const SharedCursor& other) const { return *at == *other.at; }

  const char** at;
};

/// The slower parser, which takes any layout and damaged text, and knows the line of a fault.
Telemetry decode_with_repairs(std::string_view text) {
  const std::string repaired = parsable_json_text(text);
  const char* at = repaired.data();
  const char* end = at + repaired.size();
  const auto is_space = [](char letter) {
    return absl::ascii_isspace(static_cast<unsigned char>(letter));
  };
  OtlpEvents events;
  try {
    while ((at = std::find_if_not(at, end, is_space)) != end) {
      Json::sax_parse(SharedCursor{&at}, SharedCursor{&end}, &events, Json::input_format_t::json,
                      /*strict=*/false);
    }
  } catch (const DecodeError& error) {
    const auto line = std::count(repaired.data(), std::max(repaired.data(), at - 1), '\n') + 1;
    if (!events.foreign_shape().empty()) {
      throw DecodeError(std::format("not OTLP/JSON but {}; export the spans with an OTLP exporter",
                                    events.foreign_shape()));
    }
    throw DecodeError(std::format("not OTLP/JSON: line {}: {}", line, error.what()));
  }
  return events.take();
}

void replay(simdjson::dom::element value, OtlpEvents& events) {
  using Kind = simdjson::dom::element_type;
  switch (value.type()) {
    case Kind::OBJECT:
      events.start_object(0);
      for (const auto [name, part] : simdjson::dom::object(value)) {
        events.key(name);
        replay(part, events);
      }
      events.end_object();
      break;
    case Kind::ARRAY:
      events.start_array(0);
      for (const simdjson::dom::element item : simdjson::dom::array(value)) {
        replay(item, events);
      }
      events.end_array();
      break;
    case Kind::STRING:
      events.string(std::string_view(value));
      break;
    case Kind::INT64:
      events.number_integer(std::int64_t(value));
      break;
    case Kind::UINT64:
      events.number_unsigned(std::uint64_t(value));
      break;
    case Kind::BOOL:
      events.boolean(bool(value));
      break;
    case Kind::NULL_VALUE:
      events.null();
      break;
    default:
      events.number_float(double(value), {});
      break;
  }
}

/// Gives nothing unless the text is flawless: one document, or with `by_lines` one on each line.
std::optional<Telemetry> decode_flawless(std::string_view text, bool by_lines) {
  simdjson::dom::parser parser;
  OtlpEvents events;
  try {
    while (!text.empty()) {
      const std::string_view document = by_lines ? text.substr(0, text.find('\n')) : text;
      const bool needs_padding = text.size() < document.size() + simdjson::SIMDJSON_PADDING;
      if (!absl::StripAsciiWhitespace(document).empty()) {
        replay(parser.parse(document.data(), document.size(), needs_padding).value(), events);
      }
      text.remove_prefix(std::min(document.size() + 1, text.size()));
    }
  } catch (const std::exception&) {
    return std::nullopt;
  }
  return events.take();
}

/// The text, cut before lines that seem to start a document. Parts are small enough to stay in a
/// processor's cache.
std::vector<std::string_view> parts_of(std::string_view text) {
  constexpr std::size_t smallest_part = std::size_t{256} << 10U;
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    parts.push_back(text.substr(0, text.find("\n{", smallest_part)));
    text.remove_prefix(parts.back().size());
  }
  return parts;
}

/// Uses every core. Gives nothing unless each line is a flawless document.
std::optional<Telemetry> decode_parts(const std::vector<std::string_view>& parts) {
  std::vector<Telemetry> decoded(parts.size());
  const auto decode = [&](std::size_t index) {
    std::optional<Telemetry> part = decode_flawless(parts[index], true);
    if (part) {
      decoded[index] = std::move(*part);
    }
    return part.has_value();
  };
  if (!parallel_while(parts.size(), decode)) {
    return std::nullopt;
  }
  Telemetry whole;
  whole.spans.reserve(
      std::transform_reduce(decoded.begin(), decoded.end(), std::size_t{0}, std::plus(),
                            [](const Telemetry& part) { return part.spans.size(); }));
  for (Telemetry& part : decoded) {
    whole.append(std::move(part));
  }
  return whole;
}

}  // namespace

Telemetry decode_otlp_json(std::string_view text) {
  std::optional<Telemetry> telemetry = decode_parts(parts_of(text));
  if (!telemetry) {
    telemetry = decode_flawless(text, false);
  }
  return telemetry ? std::move(*telemetry) : decode_with_repairs(text);
}

}  // namespace conform
