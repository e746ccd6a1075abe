#include "harness/telemetry/backends/fields.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "harness/base/text.hpp"
#include "harness/telemetry/convention_tables.hpp"
#include "harness/telemetry/meaning.hpp"
#include "harness/telemetry/named.hpp"

namespace conform::backends {
namespace {

std::size_t position_among(std::span<const std::string_view> names, std::string_view word,
                           std::string_view what) {
  const std::string_view last = word.substr(word.find_last_of("._") + 1);
  const auto found = std::ranges::find_if(
      names, [&](std::string_view name) { return absl::EqualsIgnoreCase(name, last); });
  if (found == names.end() && !word.empty()) {
    throw DecodeError(std::format("`{}` is not a span's {}", abridged(word, 40), what));
  }
  return word.empty() ? 0 : static_cast<std::size_t>(found - names.begin());
}

/// The name of a key's type in schema/rules/genai.yaml, or nothing.
std::string_view conventional_type(std::string_view key) {
  static const auto counts =
      member(conventions(), "usage_prefixes").get<std::vector<std::string>>();
  if (const std::string_view type = genai_type_of(key); !type.empty()) {
    return type;
  }
  const auto starts_key = [&](const std::string& prefix) { return key.starts_with(prefix); };
  return std::ranges::any_of(counts, starts_key) ? "integer" : "";
}

/// Exporters write a list as JSON, as Python prints a tuple, or with only commas.
Json list_in(std::string_view text) {
  if (std::optional<Json> list = json_in_text(text); list && list->is_array()) {
    return std::move(*list);
  }
  const bool has_brackets = text.size() >= 2 && (text.front() == '[' || text.front() == '(');
  Json::array_t items;
  for (std::string_view item : absl::StrSplit(has_brackets ? text.substr(1, text.size() - 2) : text,
                                              ',', absl::SkipWhitespace())) {
    item = absl::StripAsciiWhitespace(item);
    items.emplace_back(absl::StripSuffix(absl::StripPrefix(item, "'"), "'"));
  }
  return items;
}

/// A text that is not of the type stays, for the rules to find.
Json typed_value_in(std::string_view text, std::string_view type) {
  if (bool flag = false; type == "boolean" && absl::SimpleAtob(text, &flag)) {
    return flag;
  }
  if (std::int64_t integer = 0; type == "integer" && absl::SimpleAtoi(text, &integer)) {
    return integer;
  }
  double real = 0;
  const bool is_real = (type == "integer" || type == "double") && absl::SimpleAtod(text, &real);
  return is_real ? double_value(real) : Json(text);
}

}  // namespace

void read_field(std::string_view key, JsonCursor value, std::initializer_list<Field> fields,
                Telemetry& telemetry) {
  const Field* const field = find_named(fields, key);
  if (field != fields.end() && !value.is_null()) {
    field->read(value);
    return;
  }
  if (field == fields.end() && !value.is_null()) {
    for (const Field& known : fields) {
      refuse_misspelling(key, known.name);
    }
  }
  value.pass_over(telemetry.passed_over);
}

void read_fields(JsonCursor object, std::initializer_list<Field> fields, Telemetry& telemetry) {
  object.members(
      [&](std::string_view key, JsonCursor value) { read_field(key, value, fields, telemetry); });
}

Timestamp microseconds_in(JsonCursor value) {
  constexpr Timestamp nanoseconds = 1000;
  constexpr double most = 9e15;
  Json count = value.value();
  if (std::int64_t number = 0; absl::SimpleAtoi(text_in(count), &number)) {
    count = number;
  }
  if (!count.is_number() || std::abs(count.get<double>()) > most) {
    value.refuse("a number of microseconds");
  }
  return static_cast<Timestamp>(count.get<std::int64_t>()) * nanoseconds;
}

SpanKind kind_called(std::string_view word) {
  return SpanKind(position_among(kind_names, word, "kind"));
}

SpanStatus status_called(std::string_view word) {
  return SpanStatus(position_among(status_names, word, "status"));
}

bool take_standard_tag(std::string_view key, const Json& value, Span& span, Origin& origin) {
  if (!absl::ConsumePrefix(&key, "otel.")) {
    return false;
  }
  if (key == "status_code" && value.is_string()) {
    // The `error` tag may have come first.
    span.status = std::max(span.status, status_called(text_in(value)));
  } else if (key == "status_description") {
    span.status_description = text_in(value);
  } else if (key == "scope.name" || key == "library.name") {
    origin.scope = text_in(value);
  } else if (key == "scope.version" || key == "library.version") {
    origin.scope_version = text_in(value);
  } else {
    return key == "dropped_attributes_count" &&
           absl::SimpleAtoi(value.is_string() ? value.get<std::string>() : json_text(value),
                            &span.dropped_attributes);
  }
  return true;
}

void restore_type(std::string_view key, Json& value, TypeLoss loss) {
  if (loss == TypeLoss::integers_are_doubles) {
    const double real = value.is_number_float() ? value.get<double>() : 0.5;
    if (real == std::trunc(real) && std::abs(real) < 0x1p53 &&
        conventional_type(key) == "integer") {
      value = static_cast<std::int64_t>(real);
    }
    return;
  }
  const std::string_view text = text_in(value);
  const bool may_have_lost_it = loss == TypeLoss::all_is_text
                                    ? value.is_string()
                                    : text.starts_with('[') || text.starts_with('(');
  const std::string_view type = may_have_lost_it ? conventional_type(key) : "";
  if (type.starts_with("list")) {
    value = list_in(text);
  } else if (!type.empty() && type != "string") {
    value = typed_value_in(text, type);
  }
}

}  // namespace conform::backends
