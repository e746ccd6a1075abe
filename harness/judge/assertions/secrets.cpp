#include "harness/judge/assertions/secrets.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

namespace conform::judge {
namespace {

constexpr std::size_t most_leaks_named = 10;

constexpr std::array<std::string_view, 6> exported_lists{
    "spans", "global_spans", "logs", "traces", "observations", "langfuse_spans"};

/// Whether the SDK or the view made this field of an item, where digits would match by chance.
bool is_generated_field(std::string_view field) {
  static const std::set<std::string_view> generated{
      "id",     "parent",       "trace_id",      "span_id", "target_trace_id",   "target_span_id",
      "start",  "end",          "duration_ms",   "time",    "severity",          "kind",
      "status", "export_index", "remote_parent", "type",    "dropped_attributes"};
  return generated.contains(field);
}

bool holds_items(std::string_view field, const Json& value) {
  return value.is_array() && (field == "events" || field == "links");
}

std::string escaped_as_json(const std::string& text, bool ascii) {
  const std::string quoted = Json(text).dump(-1, ' ', ascii, Json::error_handler_t::replace);
  return quoted.substr(1, quoted.size() - 2);
}

std::string escaped_in_url(std::string_view text, std::string_view kept) {
  std::string escaped;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool stays = absl::ascii_isalnum(byte) || kept.find(letter) != std::string_view::npos;
    escaped += stays ? std::string(1, letter) : std::format("%{:02X}", byte);
  }
  return escaped;
}

/// .NET also escapes what HTML gives a meaning to, and writes the codes in capitals.
std::string escaped_as_by_dotnet(const std::string& ascii_json) {
  std::string escaped = absl::StrReplaceAll(ascii_json, {{"\\\"", "\\u0022"},
                                                         {"&", "\\u0026"},
                                                         {"'", "\\u0027"},
                                                         {"+", "\\u002b"},
                                                         {"<", "\\u003c"},
                                                         {">", "\\u003e"},
                                                         {"`", "\\u0060"}});
  constexpr std::size_t digits = 4;
  for (std::size_t at = escaped.find("\\u"); at != std::string::npos;
       at = escaped.find("\\u", at + 2)) {
    escaped.replace(at + 2, digits, absl::AsciiStrToUpper(escaped.substr(at + 2, digits)));
  }
  return escaped;
}

std::set<std::string> spellings_of(const std::string& text) {
  std::set<std::string> spellings{text, escaped_as_by_dotnet(escaped_as_json(text, true))};
  for (const bool ascii : {false, true}) {
    const std::string json = escaped_as_json(text, ascii);
    // As most write JSON, as Go and PHP do, and as Python's `repr` writes a text.
    for (const std::string& once :
         {json, absl::StrReplaceAll(json, {{"<", "\\u003c"}, {">", "\\u003e"}, {"&", "\\u0026"}}),
          absl::StrReplaceAll(json, {{"/", "\\/"}}), absl::StrReplaceAll(json, {{"\\\"", "\""}}),
          absl::StrReplaceAll(json, {{"\\\"", "\""}, {"'", "\\'"}})}) {
      spellings.insert({once, escaped_as_json(once, ascii)});
    }
  }
  // What Python's `quote` and `urlencode`, and JavaScript's `encodeURIComponent` leave as it is.
  for (const std::string_view kept : {"-._~/", "-._~", "-._~!*'()"}) {
    const std::string url = escaped_in_url(text, kept);
    spellings.insert({url, absl::StrReplaceAll(url, {{"%20", "+"}})});
  }
  return spellings;
}

std::string step_before(std::string_view step, const std::string& where) {
  return std::format("{}{}{}", step, step.empty() || where.empty() ? "" : "/", where);
}

/// The bytes of an attribute that OTLP holds as bytes, or nothing.
std::string bytes_in(const Json& value) {
  std::string bytes;
  const Json& encoded = member(value, "$bytes");
  return encoded.is_string() && absl::Base64Unescape(encoded.get<std::string>(), &bytes) ? bytes
                                                                                         : "";
}

bool find_in_item(const Secrets& secrets, std::size_t entry, const Json& item, std::string& where) {
  for (const auto& [field, value] : item.get_ref<const Json::object_t&>()) {
    const auto in_part = [&](const Json& part) {
      return find_in_item(secrets, entry, part, where);
    };
    if (holds_items(field, value)
            ? std::ranges::any_of(value, in_part)
            : !is_generated_field(field) && secrets.find(entry, value, where)) {
      where = step_before(field, where);
      return true;
    }
  }
  return false;
}

/// `langfuse_sent` is Langfuse's data as it came, with the scores and fields that no item keeps.
std::set<std::string> places_of(const Secrets& secrets, std::size_t entry, const Json& block) {
  std::set<std::string> places;
  for (const std::string_view list : exported_lists) {
    for (const Json& item : member(block, list)) {
      if (std::string where; find_in_item(secrets, entry, item, where)) {
        places.insert(where + " of " + text_member(item, "name", list));
      }
    }
  }
  if (std::string where;
      places.empty() && secrets.find(entry, member(block, "langfuse_sent"), where)) {
    places.insert(where + " of the Langfuse data");
  }
  if (std::string where; secrets.find(entry, member(block, "passed_over"), where)) {
    places.insert("a metric, a trace state or other exported data that no assertion reads");
  }
  return places;
}

}  // namespace

Secrets::Secrets(const fixture::Node& list) {
  for (const fixture::Node& entry : list.children) {
    if (!entry.is_text() || entry.scalar.get_ref<const std::string&>().empty()) {
      entry.reject("an entry of `never_exported` must be a text that is not empty");
    }
    // YAML ends a block of text with a line feed, which is no part of the secret.
    const auto& text = entry.scalar.get_ref<const std::string&>();
    const std::size_t last = text.find_last_not_of('\n');
    const std::set<std::string> spellings =
        spellings_of(last == std::string::npos ? text : text.substr(0, last + 1));
    spellings_.emplace_back(spellings.begin(), spellings.end());
  }
}

bool Secrets::occurs(std::size_t entry, std::string_view text) const {
  return std::ranges::any_of(spellings_[entry], [&](const std::string& spelling) {
    return text.find(spelling) != std::string_view::npos;
  });
}

bool Secrets::find(std::size_t entry, const Json& value, std::string& where) const {
  if (const auto* text = value.get_ptr<const std::string*>()) {
    return occurs(entry, *text);
  }
  if (!value.is_structured()) {
    return value.is_number() && occurs(entry, json_text(value));
  }
  for (auto item = value.begin(); item != value.end(); ++item) {
    const std::string_view key = value.is_object() ? std::string_view(item.key()) : "";
    if (occurs(entry, key) || find(entry, *item, where)) {
      where = step_before(key, where);
      return true;
    }
  }
  return occurs(entry, bytes_in(value));
}

std::string Secrets::hidden_in(std::string text) const {
  std::vector<std::pair<std::string, std::string>> replacements;
  for (std::size_t entry = 0; entry < size(); ++entry) {
    if (occurs(entry, text)) {
      for (const std::string& spelling : spellings_[entry]) {
        replacements.emplace_back(spelling, std::format("[never_exported {}]", entry + 1));
      }
    }
  }
  absl::StrReplaceAll(replacements, &text);
  return text;
}

void Secrets::hide_in_value(Json& value) const {
  if (const std::string bytes = bytes_in(value); hidden_in(bytes) != bytes) {
    value = hidden_in(bytes);
  } else if (auto* text = value.get_ptr<std::string*>()) {
    *text = hidden_in(std::move(*text));
  } else if (auto* members = value.get_ptr<Json::object_t*>()) {
    Json::object_t renamed;
    renamed.reserve(members->size());
    for (auto& [key, part] : *members) {
      hide_in_value(part);
      renamed.emplace_back(hidden_in(key), std::move(part));
    }
    members->swap(renamed);
  } else if (auto* items = value.get_ptr<Json::array_t*>()) {
    std::ranges::for_each(*items, [&](Json& item) { hide_in_value(item); });
  } else if (const std::string written = json_text(value);
             value.is_number() && hidden_in(written) != written) {
    value = hidden_in(written);
  }
}

std::optional<std::string> Secrets::leaks_in(const Json& action) const {
  std::vector<std::string> leaks;
  for (std::size_t entry = 0; entry < size(); ++entry) {
    const std::set<std::string> places = places_of(*this, entry, action);
    for (const std::string& place : places | std::views::take(most_leaks_named)) {
      leaks.push_back(std::format("entry {} in {}", entry + 1, hidden_in(place)));
    }
    if (places.size() > most_leaks_named) {
      leaks.push_back(
          std::format("entry {} in {} more places", entry + 1, places.size() - most_leaks_named));
    }
  }
  return leaks.empty() ? std::nullopt : std::optional(absl::StrJoin(leaks, "; "));
}

std::optional<std::string> never_exported(const Reading& reading) {
  const auto is_empty = [&](std::string_view list) {
    return member(reading.observed, list).empty();
  };
  return std::ranges::all_of(exported_lists, is_empty)
             ? "no span at all"
             : Secrets(reading.written).leaks_in(reading.observed);
}

}  // namespace conform::judge
