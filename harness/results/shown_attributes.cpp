#include "harness/results/shown_attributes.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "harness/base/command_keys.hpp"
#include "harness/base/text.hpp"
#include "schema/embedded.hpp"

namespace conform {
namespace {

/// A longer text is taken for a payload, whatever its key.
constexpr std::size_t longest_plain_value = 300;

std::string shown_keys_pattern(const char* list) {
  const Json table = parse_json(schema::embedded_files("schema/rules/shown.yaml").at(0).text);
  return "(?is)" + join(table.at(list).get<std::vector<std::string>>(), "|");
}

bool is_secret_key(const std::string& key) {
  static const RE2 secret(shown_keys_pattern("secret"));
  return RE2::FullMatch(key, secret);
}

bool is_payload(const std::string& key, const Json& value) {
  static const RE2 plain(shown_keys_pattern("plain"));
  static const RE2 payload(shown_keys_pattern("payload"));
  static const RE2 known(shown_keys_pattern("known"));
  static const RE2 own(shown_keys_pattern("own"));
  if (value.is_object()) {
    // The mapping under `prompt` names a managed prompt, and its keys are judged one by one.
    return !key.ends_with(".prompt") && RE2::FullMatch(key, payload);
  }
  if (!value.is_string() && !value.is_array()) {
    return false;
  }
  const bool holds_records = std::ranges::any_of(value, &Json::is_structured);
  const bool is_foreign_text = std::ranges::any_of(value, &Json::is_string) &&
                               (!RE2::FullMatch(key, known) || RE2::FullMatch(key, own));
  return !RE2::FullMatch(key, plain) &&
         (holds_records || is_foreign_text || RE2::FullMatch(key, payload) ||
          json_text(value).size() > longest_plain_value);
}

void hide_keys_in(Json& value) {
  if (auto* text = value.get_ptr<std::string*>()) {
    *text = without_keys(*text);
  } else if (value.is_structured()) {
    for (auto item = value.begin(); item != value.end(); ++item) {
      if (value.is_object() && is_secret_key(item.key())) {
        *item = hidden_key;
      }
      hide_keys_in(*item);
    }
  }
}

void add_shown(const std::string& prefix, const Json& mapping, bool payloads,
               std::vector<ShownAttribute>& listed) {
  for (const auto& [name, value] : members_of(mapping)) {
    const std::string key = prefix + name;
    if (is_secret_key(key)) {
      listed.push_back({key, std::string(hidden_key)});
    } else if (value.contains("$bytes")) {
      listed.push_back({key, "[bytes left out]"});
    } else if (!payloads && is_payload(key, value)) {
      listed.push_back({key, "[payload left out]"});
    } else if (value.is_object()) {
      add_shown(key + ".", value, payloads, listed);
    } else {
      Json copy = value;
      hide_keys_in(copy);
      listed.push_back({key, json_text(copy)});
    }
  }
}

}  // namespace

std::vector<ShownAttribute> shown_attributes(const Json& attributes, bool payloads) {
  std::vector<ShownAttribute> listed;
  add_shown("", attributes, payloads, listed);
  return listed;
}

}  // namespace conform
