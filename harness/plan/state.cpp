#include <format>
#include <optional>
#include <utility>

#include "harness/base/spelling.hpp"
#include "harness/plan/graph_builder.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::plan {
namespace {

/// Keeps a hostile type from exhausting the stack.
constexpr int deepest_type = 32;

bool skip_one_of(std::string_view& text, std::string_view characters) {
  while (text.starts_with(' ')) {
    text.remove_prefix(1);
  }
  if (text.empty() || characters.find(text.front()) == std::string_view::npos) {
    return false;
  }
  text.remove_prefix(1);
  return true;
}

/// A record's name constrains nothing, so a slip must not be taken for one. The spec asks for
/// records as the items of containers; a field's own type is one only if it is spelt like one.
void require_record_name(const Node& written, std::string_view name, bool is_item) {
  const auto reject_slip_of = [&](std::string_view known) {
    if (misspells(name, known)) {
      written.reject(
          std::format("`{}` is not a type; the nearest known type is `{}`", name, known));
    }
  };
  reject_slip_of("list");
  reject_slip_of("dict");
  for (const auto& known : written.row->means.items()) {
    reject_slip_of(known.key());
  }
  if (!is_item && name.find_first_of("_ABCDEFGHIJKLMNOPQRSTUVWXYZ") == std::string_view::npos) {
    written.reject(std::format(
        "`{}` is not a type; write string, int, float, bool, any, list<T>, dict<K,V> or record",
        name));
  }
}

/// Takes one type off the front of `text`, which is the rest of what is `written`.
std::optional<Json> take_field_type(const Node& written, std::string_view& text, int depth) {
  skip_one_of(text, "");
  const std::string_view name = text.substr(0, text.find_first_of("<>[], "));
  text.remove_prefix(name.size());
  if (name.empty() || depth > deepest_type) {
    return std::nullopt;
  }
  if (name != "list" && name != "dict") {
    if (const Json& type = member(written.row->means, name); !type.is_null()) {
      return type;
    }
    require_record_name(written, name, depth > 0);
    return Json("any");
  }
  std::optional<Json> element = Json("any");
  if (skip_one_of(text, "<[")) {
    if (name == "dict" && !(take_field_type(written, text, depth + 1) && skip_one_of(text, ","))) {
      return std::nullopt;
    }
    element = take_field_type(written, text, depth + 1);
    if (!element || !skip_one_of(text, ">]")) {
      return std::nullopt;
    }
  }
  return Json::object({{name, *element}});
}

Json field_type(const Node& written) {
  std::string_view text = written.text();
  const std::optional<Json> type = take_field_type(written, text, 0);
  if (!type || !text.empty()) {
    written.reject("`" + written.text() +
                   "` is not a type; write a name such as int, list<T> or dict<K,V>");
  }
  return *type;
}

Json field_reducer(Lowering& lowering, const Node& written) {
  if (written.is_text()) {
    return {{"name", written.text()}};
  }
  if (written.children.size() != 1) {
    written.reject("a reducer is a name, or one factory's name with its arguments");
  }
  lowering.need("graph.parameterized_reducers");
  const Node& factory = written.items().front();
  Json reducer = {{"name", factory.key}};
  copy_members(factory, {"max_len", "key"}, reducer);
  return reducer;
}

Json lower_field(Lowering& lowering, const Node& written) {
  if (spec::absent_keys_subject(written.key)) {
    written.reject("an assertion would read `" + written.key +
                   "` as a list of absent keys; give the field another name");
  }
  Json field = {{"type", field_type(written.at("type"))}};
  copy_members(written, {"default"}, field);
  if (written.flag("required") && field.contains("default")) {
    written.reject("a required field has no default");
  }
  if (field.contains("default") && field["default"].is_null()) {
    field["type"] = "any";
  }
  for (const std::string_view key : {"reducer", "alt_reducer"}) {
    if (const Node* reducer = written.find(key)) {
      field["reducers"].push_back(field_reducer(lowering, *reducer));
    }
  }
  return field;
}

}  // namespace

Json implicit_field(const Json& default_value) {
  Json field = {{"type", "any"}, {"default", default_value}};
  if (default_value.is_array()) {
    field["type"] = {{"list", "any"}};
  }
  return field;
}

Json StateSchema::read(const std::string& field) {
  if (!fields.contains(field)) {
    fields[field] = implicit_field(nullptr);
    borrowed.insert(field);
  }
  return state_field(field);
}

Json lower_fields(Lowering& lowering, const Node& state) {
  Json fields = Json::object();
  for (const Node& field : state.items("fields")) {
    fields[field.key] = lower_field(lowering, field);
  }
  return fields;
}

}  // namespace conform::plan
