#include "harness/audit/damage.hpp"

#include <algorithm>
#include <map>

#include <absl/strings/str_replace.h>

namespace conform::audit {
namespace {

/// The values at one path of the evidence, with list indexes left out: every span's status, say.
struct Column {
  std::string key;
  std::size_t depth = 0;
  std::vector<Json*> values;
};

using Columns = std::map<std::string, Column>;

void add_columns(Json& value, const std::string& path, const std::string& key, std::size_t depth,
                 Columns& columns) {
  Column& column = columns.try_emplace(path, Column{key, depth}).first->second;
  column.values.push_back(&value);
  for (auto item = value.begin(); value.is_structured() && item != value.end(); ++item) {
    const std::string& name = value.is_object() ? item.key() : key;
    add_columns(*item, path + (value.is_object() ? "/" + name : "[]"), name, depth + 1, columns);
  }
}

/// Changes one value of a column, given its place there. Returns false if it does not apply.
using Change = std::function<bool(Json& value, std::size_t index)>;

bool change_value(Json& value, std::size_t index) {
  if (value.is_boolean()) {
    value = !value.get<bool>();
  } else if (value.is_number_float()) {
    value = -value.get<double>() - 1e9 - static_cast<double>(index);
  } else if (value.is_number()) {
    value = value.get<std::int64_t>() + 1 + static_cast<std::int64_t>(index);
  } else if (value.is_primitive()) {
    value = "~" + std::to_string(index);
  } else {
    return false;
  }
  return true;
}

bool enlarge_number(Json& value, std::size_t /*index*/) {
  return value.is_number() && (value = 1'000'000'000, true);
}

bool drop_value(Json& value, std::size_t /*index*/) {
  return !std::exchange(value, nullptr).is_null();
}

Change on_list(std::size_t least, const std::function<void(Json::array_t&)>& change) {
  return [=](Json& value, std::size_t /*index*/) {
    auto* list = value.get_ptr<Json::array_t*>();
    return list != nullptr && list->size() >= least && (change(*list), true);
  };
}

/// Hangs each span or observation under the one before it, or under the one after.
void move_items(Json::array_t& items, bool backwards) {
  for (std::size_t index = 1; index < items.size() && items[index].contains("parent"); ++index) {
    items[backwards ? index - 1 : index]["parent"] =
        member(items[backwards ? index : index - 1], "id");
  }
}

std::vector<Change> blind_changes() {
  return {change_value,
          on_list(1, [](auto& items) { items.pop_back(); }),
          on_list(1,
                  [](auto& items) {
                    const auto copy = items;
                    items.insert(items.end(), copy.begin(), copy.end());
                  }),
          on_list(2, [](auto& items) { std::ranges::reverse(items); }),
          on_list(2, [](auto& items) { items.erase(items.begin()); }),
          on_list(2, [](auto& items) { move_items(items, false); }),
          on_list(2, [](auto& items) { move_items(items, true); }),
          on_list(0, [](auto& items) { items.push_back(Json::object()); }),
          enlarge_number,
          drop_value};
}

Change adding_members(const std::set<std::string>& keys, const Json& filler) {
  return [&keys, filler](Json& value, std::size_t /*index*/) {
    if (!value.is_object() && !value.is_null()) {
      return false;
    }
    for (const std::string& key : keys) {
      value[key] = member(value, key).is_null() ? filler : member(value, key);
    }
    return true;
  };
}

void change_mappings_below(Json& value, const Change& change) {
  if (value.is_structured()) {
    for (Json& inner : value) {
      change_mappings_below(inner, change);
    }
  }
  if (value.is_object()) {
    change(value, 0);
  }
}

/// Applies the change to every mapping in a payload, which is JSON text.
Change within_payload(const Change& change) {
  return [change](Json& value, std::size_t /*index*/) {
    auto payload = value.is_string() ? try_parse_json(value.get<std::string>()) : std::nullopt;
    if (!payload || !payload->is_structured()) {
      return false;
    }
    change_mappings_below(*payload, change);
    value = json_text(*payload);
    return true;
  };
}

/// Changes that bring about what the assertion mentions.
std::vector<Change> guided_changes(const Hints& hints) {
  std::vector<Change> changes{adding_members(hints.words, "~"), adding_members(hints.words, 1),
                              within_payload(adding_members(hints.words, "~"))};
  for (const Json& item : hints.items) {
    changes.push_back(on_list(0, [&item](auto& items) { items.push_back(item); }));
  }
  for (const std::string& word : hints.words) {
    changes.emplace_back([&word](Json& value, std::size_t /*index*/) {
      return (value.is_string() || value.is_null()) && std::exchange(value, word) != word;
    });
    changes.push_back(on_list(0, [&](auto& items) {
      Json& item = items.emplace_back(
          Json::object({{"type", word}, {"name", word}, {"attributes", {{word, word}}}}));
      adding_members(hints.words, word)(item, 0);
    }));
  }
  return changes;
}

Change refuting(const Json& fields) {
  return [fields](Json& action, std::size_t /*index*/) {
    for (auto field = fields.begin(); field != fields.end(); ++field) {
      Json& own = action[field.key()];
      own.is_array() && field->is_array()
          ? void(own.insert(own.end(), field->begin(), field->end()))
          : void(own = *field);
    }
    return fields.is_object();
  };
}

/// A refutation in which `<key>` stands for a name is tried with each key of the case.
std::vector<Change> refutations(const Hints& hints) {
  const std::string text = json_text(hints.refutation);
  const std::string placeholder = json_text("<key>");
  if (text.find(placeholder) == std::string::npos) {
    return {refuting(hints.refutation)};
  }
  std::vector<Change> changes;
  changes.reserve(hints.case_keys.size());
  for (const std::string& key : hints.case_keys) {
    changes.push_back(
        refuting(parse_json(absl::StrReplaceAll(text, {{placeholder, json_text(key)}}))));
  }
  return changes;
}

/// The values are swapped with changed copies, so that pointers below them stay good.
bool try_change(const Column& column, const Change& change, const std::function<bool()>& noticed) {
  std::vector<std::pair<Json*, Json>> swapped;
  for (std::size_t index = 0; index < column.values.size(); ++index) {
    Json copy = *column.values[index];
    if (change(copy, index)) {
      swapped.emplace_back(column.values[index], std::move(copy));
    }
  }
  const auto swap_all = [&] {
    for (auto& [place, other] : swapped) {
      place->swap(other);
    }
  };
  swap_all();
  const bool found = !swapped.empty() && noticed();
  swap_all();
  return found;
}

}  // namespace

bool find_damage(Json& view, const Hints& hints, const std::function<bool()>& noticed) {
  Columns columns;
  for (Json& action : view["actions"]) {
    add_columns(action, "", "", 0, columns);
  }
  std::vector<const Column*> mentioned;
  std::vector<const Column*> others;
  for (const auto& [path, column] : columns) {
    (hints.words.contains(column.key) ? mentioned : others).push_back(&column);
  }
  std::ranges::stable_sort(mentioned, {}, &Column::depth);
  std::ranges::stable_sort(others, {}, &Column::depth);
  const std::vector<Change> blind = hints.only_add ? std::vector<Change>() : blind_changes();
  const std::vector<Change> guided = guided_changes(hints);
  const auto search = [&](const std::vector<const Column*>& places,
                          const std::vector<Change>& changes) {
    return std::ranges::any_of(changes, [&](const Change& change) {
      return std::ranges::any_of(
          places, [&](const Column* column) { return try_change(*column, change, noticed); });
    });
  };
  return search({&columns[""]}, refutations(hints)) || search(mentioned, blind) ||
         search(mentioned, guided) || search(mentioned, {adding_members(hints.case_keys, "~")}) ||
         search(others, blind) || search(others, guided);
}

}  // namespace conform::audit
