#include "adapter/reference/graph/reducer.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <set>

#include "adapter/reference/runtime/error.hpp"

namespace conform::reference {

struct Reducer::Kind {
  std::string_view name;
  Takes takes;
  bool survives_round_trip;
  void (*apply)(Json& value, const Json& update, const Json& declaration);
};

namespace {

void require_shape(const Json& value, Json::value_t shape, std::string_view what) {
  if (value.type() != shape) {
    throw Error("TypeError", "",
                std::format("{} must be a {}, not {}", what,
                            shape == Json::value_t::array ? "list" : "mapping", json_text(value)));
  }
}

Json key_of(const Json& item, const Json& declaration) {
  const Json& name = member(declaration, "key");
  if (name.is_string() && !(item.is_object() && item.contains(name.get<std::string>()))) {
    throw Error("KeyError", "", std::format("{} has no key {}", json_text(item), json_text(name)));
  }
  const Json& key = name.is_string() ? item[name.get<std::string>()] : item;
  if (key.is_structured()) {
    throw Error("TypeError", "", std::format("the key {} is not hashable", json_text(key)));
  }
  return key;
}

void replace_value(Json& value, const Json& update, const Json& /*declaration*/) {
  value = update;
}

void append_items(Json& value, const Json& update, const Json& /*declaration*/) {
  value.insert(value.end(), update.begin(), update.end());
}

void merge_members(Json& value, const Json& update, const Json& /*declaration*/) {
  value.update(update);
}

void concat_flatten(Json& value, const Json& update, const Json& declaration) {
  for (const Json& items : update) {
    require_shape(items, Json::value_t::array, "each element of the update");
    append_items(value, items, declaration);
  }
}

void merge_all(Json& value, const Json& update, const Json& /*declaration*/) {
  for (const Json& members : update) {
    require_shape(members, Json::value_t::object, "each element of the update");
    value.update(members);
  }
}

void bounded_append(Json& value, const Json& update, const Json& declaration) {
  append_items(value, update, declaration);
  const auto excess = std::ssize(value) - declaration.at("max_len").get<std::ptrdiff_t>();
  if (!update.empty() && excess > 0) {
    value.erase(value.begin(), value.begin() + excess);
  }
}

void dedupe_append(Json& value, const Json& update, const Json& declaration) {
  std::set<Json> seen;
  for (const Json& item : value) {
    seen.insert(key_of(item, declaration));
  }
  for (const Json& item : update) {
    if (seen.insert(key_of(item, declaration)).second) {
      value.push_back(item);
    }
  }
}

void merge_by_key(Json& value, const Json& update, const Json& declaration) {
  std::map<Json, std::size_t> positions;
  for (std::size_t position = 0; position < value.size(); ++position) {
    positions[key_of(value[position], declaration)] = position;
  }
  for (const Json& item : update) {
    value[positions.try_emplace(key_of(item, declaration), value.size()).first->second] = item;
  }
}

using Takes = Reducer::Takes;

constexpr std::array<Reducer::Kind, 8> reducer_kinds{{
    {"last_write_wins", Takes::anything, true, replace_value},
    {"append", Takes::list, false, append_items},
    {"merge", Takes::mapping, true, merge_members},
    {"concat_flatten", Takes::list_of_lists, false, concat_flatten},
    {"merge_all", Takes::list_of_mappings, false, merge_all},
    {"bounded_append", Takes::list, false, bounded_append},
    {"dedupe_append", Takes::list, true, dedupe_append},
    {"merge_by_key", Takes::list, true, merge_by_key},
}};

const Reducer::Kind* reducer_named(const std::string& name) {
  const auto* kind = std::ranges::find(reducer_kinds, name, &Reducer::Kind::name);
  if (kind == reducer_kinds.end()) {
    throw PlanError(std::format("the plan names the unknown reducer '{}'", name));
  }
  return kind;
}

}  // namespace

Reducer::Reducer(const Json& declaration)
    : kind_(reducer_named(text_member(declaration, "name", "last_write_wins"))),
      declaration_(declaration) {
  const auto invalid = [](const char* message) {
    return Error("ReducerConfigurationInvalid", "reducer_configuration_invalid", message);
  };
  const Json& max_len = member(declaration, "max_len");
  if (kind_->apply == bounded_append && !(max_len.is_number_integer() && max_len > 0)) {
    throw invalid("bounded_append needs a max_len of at least 1");
  }
  if (kind_->apply == merge_by_key && member(declaration, "key").is_null()) {
    throw invalid("merge_by_key needs a key");
  }
}

void Reducer::apply(Json& value, const Json& update) const {
  using Shape = Json::value_t;
  if (takes() != Takes::anything) {
    const bool into_mapping = takes() == Takes::mapping || takes() == Takes::list_of_mappings;
    require_shape(value, into_mapping ? Shape::object : Shape::array, "the prior value");
    require_shape(update, takes() == Takes::mapping ? Shape::object : Shape::array, "the update");
  }
  kind_->apply(value, update, declaration_);
}

std::string_view Reducer::name() const {
  return kind_->name;
}

Reducer::Takes Reducer::takes() const {
  return kind_->takes;
}

bool Reducer::survives_round_trip() const {
  return kind_->survives_round_trip;
}

}  // namespace conform::reference
