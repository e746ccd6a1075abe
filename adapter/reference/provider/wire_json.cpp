#include "adapter/reference/provider/wire_json.hpp"

#include <algorithm>
#include <format>
#include <utility>
#include <vector>

#include "adapter/reference/provider/errors.hpp"

namespace conform::provider {
namespace {

Json with_sorted_members(const Json& value) {
  if (value.is_array()) {
    Json items = Json::array();
    for (const Json& item : value) {
      items.push_back(with_sorted_members(item));
    }
    return items;
  }
  if (!value.is_object()) {
    return value;
  }
  std::vector<std::string> names;
  for (const auto& entry : value.items()) {
    names.push_back(entry.key());
  }
  std::ranges::sort(names);
  Json sorted = Json::object();
  for (const std::string& name : names) {
    sorted[name] = with_sorted_members(value.at(name));
  }
  return sorted;
}

void require_agreement(const std::string& key, const Json& extra, const Json& managed) {
  if (!same_value(extra, managed)) {
    reject_request(std::format("the extra \"{}\" is {}, but the mapping sets it to {}", key,
                               extra.dump(), managed.dump()));
  }
}

void merge_strings(Json& managed, const Json& extra) {
  if (!extra.is_array() || !std::ranges::all_of(extra, &Json::is_string)) {
    return;
  }
  Json all = std::exchange(managed, Json::array());
  all.insert(all.end(), extra.begin(), extra.end());
  for (const Json& item : all) {
    if (std::find(managed.begin(), managed.end(), item) == managed.end()) {
      managed.push_back(item);
    }
  }
}

}  // namespace

std::string canonical_text(const Json& value) {
  return json_text(with_sorted_members(value));
}

Json reported_count(const Json& value) {
  return value.is_number_integer() && value >= 0 ? value : Json();
}

Json reported_text(const Json& value) {
  return text_of(value).empty() ? Json() : value;
}

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : std::string();
}

void add_extras(Json& body, const Json& extras,
                std::initializer_list<std::string_view> additive_lists) {
  for (const auto& [key, extra] : extras.items()) {
    if (!body.contains(key)) {
      body[key] = extra;
    } else if (std::ranges::find(additive_lists, key) != additive_lists.end()) {
      merge_strings(body[key], extra);
    } else {
      require_agreement(key, extra, body[key]);
    }
  }
}

void absorb_extra(Json& extras, const std::string& key, const Json& managed) {
  if (extras.contains(key)) {
    require_agreement(key, extras[key], managed);
    extras.erase(key);
  }
}

}  // namespace conform::provider
