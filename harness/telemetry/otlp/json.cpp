#include <algorithm>
#include <cmath>
#include <format>
#include <limits>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

#include "harness/telemetry/named.hpp"
#include "harness/telemetry/numbers.hpp"
#include "harness/telemetry/otlp/messages.hpp"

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

const otlp::Field* field_named(std::initializer_list<otlp::Field> known, std::string_view name) {
  const otlp::Field* found = find_named(known, name);
  if (found != known.end()) {
    return found;
  }
  return name.find('_') == std::string_view::npos ? nullptr : field_named(known, camel_case(name));
}

/// The digits of such a field would match a secret by chance.
bool names_time_or_id(std::string_view key) {
  const std::string name = camel_case(key);
  return name.ends_with("UnixNano") || name == "traceId" || name == "spanId";
}

void add_texts(JsonCursor value, bool is_generated, std::vector<std::string>& texts) {
  if (value.is_object()) {
    value.members([&](std::string_view key, JsonCursor inner) {
      add_texts(inner, names_time_or_id(key), texts);
    });
  } else if (value.is_list()) {
    value.items([&](JsonCursor item) { add_texts(item, is_generated, texts); });
  } else if (const Json single = value.value(); !is_generated && !text_in(single).empty()) {
    texts.emplace_back(text_in(single));
  }
}

std::optional<std::string> from_base64(std::string_view written) {
  std::string decoded;
  const bool is_read =
      absl::Base64Unescape(written, &decoded) || absl::WebSafeBase64Unescape(written, &decoded);
  return is_read ? std::optional(std::move(decoded)) : std::nullopt;
}

/// Accepts each way in which writers spell a value.
class JsonValue final : public otlp::Value {
 public:
  JsonValue(JsonCursor cursor, std::string_view name) : cursor_(cursor), name_(name) {}

  [[nodiscard]] std::string name() const override { return std::string(name_); }

  Seen fields(std::initializer_list<otlp::Field> known, Visitor unknown) override {
    if (!cursor_.is_object()) {
      refuse(cursor_.value(), "an object");
    }
    Seen seen;
    cursor_.members([&](std::string_view key, JsonCursor inner) {
      JsonValue value(inner, key);
      if (const otlp::Field* field = field_named(known, key)) {
        seen[static_cast<std::size_t>(field - known.begin())] = true;
        value.give_to(*field);
      } else {
        unknown(value);
      }
    });
    return seen;
  }

  void pass_over(std::vector<std::string>& texts) override { add_texts(cursor_, false, texts); }
  std::string text() override { return std::string(spelt("a string")); }

  std::string bytes() override {
    const std::string_view written = spelt("base64");
    std::optional<std::string> decoded = from_base64(written);
    if (!decoded) {
      refuse(written, "base64");
    }
    return std::move(*decoded);
  }

  /// Ids are hex, but writers that use protobuf's own JSON mapping send padded base64.
  std::string_view id() override {
    const std::string_view written = spelt("an id in hex");
    const auto decoded = written.ends_with('=') ? from_base64(written) : std::nullopt;
    if (!decoded) {
      return written;
    }
    thread_local std::string digits;
    return digits = absl::BytesToHexString(*decoded);
  }

  bool boolean() override {
    const Json value = cursor_.value();
    if (!value.is_boolean()) {
      refuse(value, "true or false");
    }
    return value.get<bool>();
  }

  /// JavaScript writes every whole double as `intValue`, even one that no integer can hold.
  Json integer() override {
    const std::string_view written = cursor_.is_text() ? cursor_.text() : "";
    if (std::int64_t number = 0; absl::SimpleAtoi(written, &number)) {
      return number;
    }
    const Json value = cursor_.is_text() ? Json(written) : cursor_.value();
    if (!is_whole(value)) {
      refuse(value, "an integer");
    }
    const bool fits = value.is_number_unsigned()
                          ? std::in_range<std::int64_t>(value.get<std::uint64_t>())
                          : value.is_number_integer() || std::abs(value.get<double>()) < 0x1p63;
    return fits ? Json(value.get<std::int64_t>()) : Json(value.get<double>());
  }

  double real() override {
    Json value = cursor_.value();
    value = value.contains("$double") ? Json(value["$double"]) : value;
    double number =
        value.is_number() ? value.get<double>() : std::numeric_limits<double>::quiet_NaN();
    if (!value.is_number() && !value.is_null() && !absl::SimpleAtod(text_in(value), &number)) {
      refuse(value, "a number");
    }
    return number;
  }

  /// Reads `3`, `SPAN_KIND_CLIENT`, `CLIENT` and `Client` alike.
  std::uint64_t count(Width /*width*/, std::span<const std::string_view> names) override {
    if (const std::optional<std::uint64_t> plain = cursor_.plain_count()) {
      return *plain;
    }
    const std::string_view written = cursor_.is_text() ? cursor_.text() : "";
    if (std::uint64_t number = 0; absl::SimpleAtoi(written, &number)) {
      return number;
    }
    const Json value = cursor_.is_text() ? Json(written) : cursor_.value();
    if (is_whole(value) && value.get<double>() >= 0 && value.get<double>() < 0x1p64) {
      return value.get<std::uint64_t>();
    }
    const auto named =
        std::ranges::find(names, absl::AsciiStrToUpper(written.substr(written.rfind('_') + 1)));
    if (named == names.end()) {
      refuse(value, "an integer");
    }
    return static_cast<std::uint64_t>(named - names.begin());
  }

 private:
  /// A null stands for the default, but is also all that `JSON.stringify` makes of a NaN.
  void give_to(const otlp::Field& field) {
    if (cursor_.is_null() && field.name != "doubleValue") {
      std::ignore = cursor_.value();
    } else if (!field.is_list) {
      field.read(*this);
    } else if (cursor_.is_list()) {
      cursor_.items([&](JsonCursor item) { JsonValue(item, name_).give_to({.read = field.read}); });
    } else {
      refuse(cursor_.value(), "a list of objects");
    }
  }

  std::string_view spelt(std::string_view wanted) {
    if (!cursor_.is_text()) {
      refuse(cursor_.value(), wanted);
    }
    return cursor_.text();
  }

  [[noreturn]] void refuse(const Json& value, std::string_view wanted) const {
    constexpr std::size_t longest_quoted = 64;
    std::string found = text_in(value).size() > longest_quoted ? "a long string" : json_text(value);
    if (value.contains("$double")) {
      found = text_in(value["$double"]);
    } else if (value.is_structured()) {
      found = value.is_object() ? "an object" : "a list";
    }
    throw DecodeError(std::format("`{}` holds {} where OTLP has {}", name_, found, wanted));
  }

  JsonCursor cursor_;
  std::string_view name_;
};

}  // namespace

void read_otlp_json(JsonCursor document, Telemetry& telemetry) {
  JsonValue request(document, "the document");
  otlp::read_request(request, std::nullopt, telemetry);
}

}  // namespace conform
