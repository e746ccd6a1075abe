#include "harness/baseline/pin.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <map>
#include <optional>

#include "harness/base/hash.hpp"
#include "harness/base/text.hpp"
#include "harness/base/volatile_values.hpp"
#include "harness/fixture/patterns.hpp"

namespace conform {
namespace {

/// A longer stretch of text is pinned by its start and a digest, to keep the file readable.
constexpr std::size_t longest_stretch = 2000;
constexpr std::size_t start_of_long_stretch = 200;

/// The placeholders that stand for any text of a form.
const std::map<std::string_view, RE2>& placeholder_forms() {
  static const auto forms = [] {
    std::map<std::string_view, RE2> compiled;
    for (const auto& [name, form] : std::to_array<std::pair<std::string_view, std::string_view>>({
             {"<uuid>", uuid_form},
             {"<trace-id>", trace_id_form},
             {"<span-id>", span_id_form},
             {"<address>", address_form},
             {"<loopback>", loopback_form},
             {"<date>", date_form},
             {"<time>", time_form},
             {"<epoch-s>", R"([12]\d{9}(?:\.\d+)?)"},
             {"<epoch-ms>", R"([12]\d{12}(?:\.\d+)?)"},
             {"<epoch-us>", R"([12]\d{15}(?:\.\d+)?)"},
             {"<epoch-ns>", R"([12]\d{18}(?:\.\d+)?)"},
             {"<n>", R"(\d+)"},
             {"<lt>", "<"},
         })) {
      compiled.try_emplace(name, std::format("({})", form));
    }
    return compiled;
  }();
  return forms;
}

const RE2& duration_placeholder() {
  static const RE2 form(std::format("<about ({}) ([mun]?s)>", number_form));
  return form;
}

const RE2& digest_placeholder() {
  static const RE2 form(R"(<(\d{1,15}) bytes with digest ([0-9a-f]{16})>)");
  return form;
}

/// The placeholder that the text starts with, or nothing.
std::string_view leading_placeholder(std::string_view text) {
  constexpr std::size_t longest = 80;
  const std::string_view word =
      text.starts_with('<') ? text.substr(0, text.substr(0, longest).find('>') + 1) : "";
  return !word.empty() && (placeholder_forms().contains(word) ||
                           RE2::FullMatch(word, duration_placeholder()) ||
                           RE2::FullMatch(word, digest_placeholder()))
             ? word
             : "";
}

/// A busy machine multiplies a duration, or stalls for a moment, and may have done so when the pin
/// was written. A change of unit is a factor of 1,000. A longer stall shows in the case's own time.
bool is_about(double pinned, double seconds, double case_seconds) {
  constexpr double factor = 10;
  constexpr double stall = 1;
  constexpr double least_share = 0.002;
  if (seconds == 0 || pinned == 0) {
    // Only a clock that counts whole milliseconds measures nothing at times.
    const double other = pinned + seconds;
    return other <= stall && std::abs(std::remainder(other * 1000, 1)) < 1e-3;
  }
  const auto [less, more] = std::minmax(pinned, seconds);
  return more <= less * factor || (pinned < seconds && seconds <= case_seconds) ||
         (more - less <= stall && seconds >= pinned * least_share);
}

/// Takes off `text` what the placeholder stands for, and says whether that was there.
bool take_placeholder(std::string_view placeholder, std::string_view& text, double case_seconds) {
  static const RE2 number(std::format("({})", number_form));
  double pinned = 0;
  std::size_t size = 0;
  std::string_view word;
  if (RE2::FullMatch(placeholder, duration_placeholder(), &pinned, &word)) {
    double observed = 0;
    return RE2::Consume(&text, number, &observed) &&
           is_about(pinned / per_second(word), observed / per_second(word), case_seconds);
  }
  if (RE2::FullMatch(placeholder, digest_placeholder(), &size, &word)) {
    const std::string_view stretch = text.substr(0, size);
    text.remove_prefix(stretch.size());
    return stretch.size() == size && std::format("{:016x}", stable_hash(stretch)) == word;
  }
  const auto form = placeholder_forms().find(placeholder);
  return form != placeholder_forms().end() && RE2::Consume(&text, form->second, &word) &&
         !is_blank_id(word);
}

bool fits_pin(std::string_view pin, std::string_view text, double case_seconds = 0) {
  while (!pin.empty()) {
    const std::string_view placeholder = leading_placeholder(pin);
    const std::string_view piece =
        placeholder.empty() ? pin.substr(0, pin.find('<', 1)) : placeholder;
    if (std::string_view rest = text;
        !placeholder.empty() && take_placeholder(placeholder, rest, case_seconds)) {
      text = rest;
    } else if (text.starts_with(piece)) {
      text.remove_prefix(piece.size());
    } else {
      return false;
    }
    pin.remove_prefix(piece.size());
  }
  return text.empty();
}

std::string placeholder_for(const VolatileValue& value) {
  using Kind = VolatileValue::Kind;
  static const std::map<Kind, std::string> names{
      {Kind::uuid, "<uuid>"},       {Kind::trace_id, "<trace-id>"}, {Kind::span_id, "<span-id>"},
      {Kind::address, "<address>"}, {Kind::loopback, "<loopback>"}, {Kind::date, "<date>"},
      {Kind::time, "<time>"}};
  if (value.kind == Kind::duration) {
    return std::format("<about {} {}>", value.text, value.unit);
  }
  return value.kind == Kind::epoch ? std::format("<epoch-{}>", value.unit) : names.at(value.kind);
}

/// The pin of a stretch that has nothing volatile in it.
std::string stretch_pin(std::string_view stretch) {
  std::size_t kept = stretch.size();
  if (kept > longest_stretch) {
    kept = abridged(stretch, start_of_long_stretch).size() - std::string_view("…").size();
  }
  std::string pin;
  for (std::size_t index = 0; index < kept; ++index) {
    const std::string_view rest = stretch.substr(index);
    const bool is_special = rest.starts_with("<re:") || !leading_placeholder(rest).empty();
    pin += is_special ? "<lt>" : rest.substr(0, 1);
  }
  if (const std::string_view rest = stretch.substr(kept); !rest.empty()) {
    pin += std::format("<{} bytes with digest {:016x}>", rest.size(), stable_hash(rest));
  }
  return pin;
}

std::string with_placeholders(std::string_view text, std::string_view lead) {
  std::string pin;
  std::size_t done = 0;
  for (const VolatileValue& value : volatile_values(text, lead)) {
    const auto start = static_cast<std::size_t>(value.text.data() - text.data());
    const std::string placeholder = placeholder_for(value);
    // One that its placeholder does not fit, such as a duration of 99 digits, stays as it is.
    if (fits_pin(placeholder, value.text)) {
      pin += stretch_pin(text.substr(done, start - done)) + placeholder;
      done = start + value.text.size();
    }
  }
  return pin + stretch_pin(text.substr(done));
}

/// The string that a text spells in JSON, if it spells one.
std::optional<std::string> unquoted(const std::string& text) {
  const std::optional<Json> value = text.starts_with('"') ? try_parse_json(text) : std::nullopt;
  return value ? std::optional(value->get<std::string>()) : std::nullopt;
}

}  // namespace

Pin::Pin(const fixture::Node& written)
    : text_(written.is_text() ? written.text() : json_text(written.json())),
      is_string_(written.is_text()),
      pattern_(fixture::written_pattern(written)) {}

bool Pin::matches(const std::string& text, double case_seconds) const {
  if (pattern_ ? RE2::FullMatch(text, *pattern_)
               : text_ == text || fits_pin(text_, text, case_seconds)) {
    return true;
  }
  const std::optional<std::string> bare = is_string_ ? unquoted(text) : std::nullopt;
  if (!bare || pattern_) {
    return bare && RE2::FullMatch(*bare, *pattern_);
  }
  // A string that spells a number is no duration or time, but an id may have only digits.
  const std::optional<Json> value = try_parse_json(*bare);
  return (!value || !value->is_structured()) &&
         (*bare == text_ ||
          ((!value || text_.ends_with("-id>")) && fits_pin(text_, *bare, case_seconds)));
}

bool Pin::is_loose() const {
  static const RE2 cut(R"((?s).{200,}\.\.\. \(\d+ bytes\)|<re:.{100,}\.\*>)");
  static const RE2 bare_trace(R"(\{"(trace_)?id":"<id>"(,"name":"[^"]*")?\})");
  return RE2::FullMatch(text_, bare_trace) ||
         (pattern_ && text_.find(R"(-?\d[\d.e+-]*)") != std::string::npos) ||
         RE2::FullMatch(text_, cut);
}

Json pin_for(const std::string& text, const std::string& name) {
  // Without its quotes, the string "3" would excuse the number 3 as well.
  const std::optional<std::string> bare = unquoted(text);
  if (bare && !try_parse_json(*bare) && *bare != "absent") {
    return with_placeholders(*bare, name + ":\"");
  }
  std::string pin = with_placeholders(text, name + ":");
  const std::optional<Json> value = bare ? std::nullopt : try_parse_json(pin);
  return value && !value->is_structured() && json_text(*value) == pin ? *value : Json(pin);
}

}  // namespace conform
