#include "harness/telemetry/langfuse/mapping.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include "harness/telemetry/langfuse/records.hpp"
#include "schema/embedded.hpp"

namespace conform::langfuse {

const Json& mapping(std::string_view section) {
  static const Json table =
      parse_json(schema::embedded_files("schema/langfuse/spans.yaml").at(0).text);
  return table.at(section);
}

bool lists(const Json& texts, std::string_view text) {
  return std::ranges::any_of(texts, [&](const Json& item) { return text_in(item) == text; });
}

Json first_of(const Json& attributes, const Json& keys) {
  for (const Json& key : keys) {
    const auto [name, path] =
        std::pair<std::string_view, std::string_view>(absl::StrSplit(text_in(key), "#/"));
    Json value = member(attributes, name);
    if (!path.empty()) {
      value = stored_value(std::move(value));
      for (const std::string_view step : absl::StrSplit(path, '/')) {
        value = Json(member(value, step));
      }
    }
    if (value.is_string() ? !text_in(value).empty() : !value.is_null()) {
      return value;
    }
  }
  return nullptr;
}

Json attributes_below(const Json& attributes, std::string_view prefix) {
  Json::object_t below;
  for (const auto& [key, value] : members_of(attributes)) {
    std::string_view rest = key;
    if (absl::ConsumePrefix(&rest, prefix) && absl::ConsumePrefix(&rest, ".") && !rest.empty()) {
      below.emplace_back(rest, value);
    }
  }
  return below;
}

Json as_text(const Json& value) {
  return value.is_string() || value.is_null() ? value : Json(json_text(value));
}

std::string environment_called(std::string_view given) {
  // The prefix is reserved, and what is past 40 characters is cut off.
  static const RE2 allowed("(?:langfuse[-_]?)*(?:([a-z0-9_-]{40})(?s:.*)|([a-z0-9_-]*))");
  std::string cut;
  std::string whole;
  const bool is_allowed = RE2::FullMatch(absl::AsciiStrToLower(given), allowed, &cut, &whole);
  return is_allowed && !(cut + whole).empty() ? cut + whole : "default";
}

Timestamp stored_time(Timestamp time) {
  return time / one_millisecond * one_millisecond;
}

}  // namespace conform::langfuse
