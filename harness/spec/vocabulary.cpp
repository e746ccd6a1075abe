#include "harness/spec/vocabulary.hpp"

#include <algorithm>
#include <array>

#include "harness/fixture/yaml.hpp"
#include "harness/telemetry/json_cursor.hpp"
#include "schema/embedded.hpp"

namespace conform::spec {
namespace {

using Names = std::initializer_list<std::string_view>;

bool among(std::string_view name, Names names) {
  return std::ranges::find(names, name) != names.end();
}

bool take_letter(std::string_view& text, char letter) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  const bool found = text.starts_with(letter);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

std::string take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(" <>|(),"));
  text.remove_prefix(word.size());
  return std::string(word);
}

std::vector<std::string> text_list(const Json& entry, std::string_view key) {
  std::vector<std::string> texts;
  for (const Json& text : member(entry, key)) {
    texts.push_back(text.get<std::string>());
  }
  return texts;
}

Match match_named(std::string_view name) {
  using enum Match;
  static const std::map<std::string_view, Match> named{{"", by_type},
                                                       {"min", min},
                                                       {"max", max},
                                                       {"length", length},
                                                       {"contains", contains},
                                                       {"one_of", one_of},
                                                       {"present", present},
                                                       {"absent", absent},
                                                       {"is_set", is_set},
                                                       {"json", json},
                                                       {"any_item", any_item},
                                                       {"no_item", no_item},
                                                       {"every_item", every_item},
                                                       {"only_item", only_item},
                                                       {"count", count},
                                                       {"start_order", start_order},
                                                       {"prose", prose},
                                                       {"parameter", parameter}};
  return named.contains(name) ? named.at(name) : comparison;
}

/// The fields that rows and claims share.
Row common_row(const std::string& key, const Json& entry, Names fields) {
  for (auto field = entry.begin(); field != entry.end(); ++field) {
    if (!among(field.key(), fields)) {
      throw std::runtime_error("`" + key + "` has the unknown field `" + field.key() + "`");
    }
  }
  return {.key = key,
          .doc = text_member(entry, "doc"),
          .attach = text_list(entry, "attach"),
          .raises = member(entry, "raises"),
          .refuted_by = member(entry, "refuted_by")};
}

}  // namespace

Vocabulary::Vocabulary(const std::vector<std::filesystem::path>& claim_files) {
  std::vector<Json> tables;
  std::map<std::string, Json> bases;
  for (const auto& file : schema::embedded_files("schema/vocabulary/")) {
    const Json& table = tables.emplace_back(json_in_text(file.text).value());
    for (auto entry = table.begin(); entry != table.end(); ++entry) {
      Shape& shape = shapes_[entry.key()];
      shape.name = entry.key();
      shape_types_[shape.name] = {.kind = Type::Kind::shape, .name = shape.name, .shape = &shape};
      for (const Json& base : member(*entry, "$extends")) {
        bases[shape.name].push_back(base);
      }
    }
  }
  for (const Json& table : tables) {
    add_shapes(table);
  }
  for (const auto& [name, listed] : bases) {
    inherit(shapes_.at(name), listed, bases);
  }
  for (const auto& file : schema::embedded_files("schema/claims/")) {
    if (file.path.ends_with(".yaml")) {
      add_catalogue(json_in_text(file.text).value());
    }
  }
  for (const auto& path : claim_files) {
    add_claim_file(path);
  }
}

void Vocabulary::add_shapes(const Json& table) {
  for (auto entry = table.begin(); entry != table.end(); ++entry) {
    Shape& shape = shapes_.at(entry.key());
    shape.doc = text_member(*entry, "$doc", shape.doc);
    shape.tree = text_member(*entry, "$tree", shape.tree);
    shape.takes_claims = shape.takes_claims || member(*entry, "$claims") == true;
    for (auto row = entry->begin(); row != entry->end(); ++row) {
      if (!among(row.key(), {"$doc", "$tree", "$claims", "$extends"})) {
        for (const Json& one : row->is_array() ? std::span(row->get_ref<const Json::array_t&>())
                                               : std::span(&*row, 1)) {
          add_row(shape, row.key(), one);
        }
      }
    }
  }
}

void Vocabulary::add_row(Shape& shape, const std::string& key, const Json& entry) {
  Row& row = rows_.emplace_back(common_row(
      key, entry,
      {"type", "doc", "reads", "match", "attach", "excludes", "raises", "required", "one_call",
       "backend", "named_by", "refuted_by", "means", "needs", "becomes", "range"}));
  row.type_text = text_member(entry, "type");
  row.reads = text_member(entry, "reads");
  if (const std::size_t open = row.reads.find('('); open != std::string::npos) {
    row.argument = row.reads.substr(open + 1, row.reads.size() - open - 2);
    row.reads.erase(open + 1, row.argument.size());
  }
  row.match = match_named(text_member(entry, "match"));
  row.comparison = row.match == Match::comparison ? text_member(entry, "match") : "";
  row.means = member(entry, "means");
  row.needs = member(entry, "needs");
  row.becomes = text_member(entry, "becomes");
  row.range = member(entry, "range");
  row.named_by = text_member(entry, "named_by");
  row.excludes = text_list(entry, "excludes");
  row.required = member(entry, "required") == true;
  row.backend = member(entry, "backend") == true;
  row.one_call = member(entry, "one_call") == true;
  std::string_view rest = row.type_text;
  try {
    row.type = parse_type(rest);
    if (!rest.empty()) {
      throw std::runtime_error("`" + std::string(rest) + "` is left over");
    }
  } catch (const std::runtime_error& fault) {
    throw std::runtime_error("the type of " + shape.name + "." + key + ": " + fault.what());
  }
  if (key == "$other") {
    shape.others.push_back(&row);
  } else {
    shape.rows.emplace(key, &row);
  }
}

void Vocabulary::inherit(Shape& shape, const Json& bases,
                         const std::map<std::string, Json>& all_bases) {
  for (const Json& name : bases) {
    const Shape& base = this->shape(name.get_ref<const std::string&>());
    const auto own = shape.rows;
    for (const auto& entry : base.rows) {
      if (!own.contains(entry.first)) {
        shape.rows.insert(entry);
      }
    }
    shape.others = shape.others.empty() ? base.others : shape.others;
    shape.takes_claims = shape.takes_claims || base.takes_claims;
    if (const auto further = all_bases.find(base.name); further != all_bases.end()) {
      inherit(shape, further->second, all_bases);
    }
  }
}

void Vocabulary::add_catalogue(const Json& table) {
  for (auto entry = table.begin(); entry != table.end(); ++entry) {
    add_claim(entry.key(), *entry).built_in = true;
  }
}

Claim& Vocabulary::add_claim(const std::string& name, const Json& entry) {
  Row row = common_row(name, entry,
                       {"query", "takes_value", "absence", "implied_by", "unobservable", "attach",
                        "raises", "doc", "refuted_by"});
  Claim claim{.query = text_member(entry, "query"),
              .absence = member(entry, "absence") == true,
              .implied_by = text_list(entry, "implied_by"),
              .unobservable = text_member(entry, "unobservable")};
  const std::array kinds{!claim.query.empty(), !claim.implied_by.empty(),
                         !claim.unobservable.empty()};
  if (std::ranges::count(kinds, true) != 1) {
    throw std::runtime_error("`" + name + "` needs one of query, implied_by and unobservable");
  }
  row.type = !claim.query.empty() && member(entry, "takes_value") == true
                 ? Type{.kind = Type::Kind::data, .name = "named"}
                 : Type{.kind = Type::Kind::scalar, .name = "bool"};
  return (claims_[name] = std::move(row)).claim.emplace(std::move(claim));
}

void Vocabulary::add_claim_file(const std::filesystem::path& path) {
  try {
    const Node table = fixture::read_yaml(path);
    for (const Node& entry : table.items()) {
      if (!table.is_map() || !entry.is_map()) {
        entry.reject("a claims file maps each name to a mapping such as `{query: ...}`");
      }
      try {
        add_claim(entry.key, entry.json());
      } catch (const std::exception& fault) {
        entry.reject(fault.what());
      }
    }
  } catch (const fixture::Error& error) {
    throw std::runtime_error(error.located(path.string()));
  }
}

Type Vocabulary::parse_type(std::string_view& text) const {
  Type either{.kind = Type::Kind::either};
  do {
    either.parts.push_back(parse_alternative(text));
  } while (take_letter(text, '|'));
  return either.parts.size() == 1 ? std::move(either.parts[0]) : std::move(either);
}

Type Vocabulary::parse_alternative(std::string_view& text) const {
  Type type{.name = take_word(text)};
  if (among(type.name, {"string", "int", "number", "bool", "null"})) {
    type.kind = Type::Kind::scalar;
  } else if (among(type.name,
                   {"any", "named", "document", "attributes", "exact", "state", "wire"})) {
    type.kind = Type::Kind::data;
  } else if (type.name == "enum" && take_letter(text, '(')) {
    type.kind = Type::Kind::choice;
    do {
      type.choices.push_back(take_word(text));
    } while (take_letter(text, ','));
    take_letter(text, ')');
  } else if (among(type.name, {"map", "list", "unordered", "includes", "some", "none", "set",
                               "subsequence"}) &&
             take_letter(text, '<')) {
    type.kind = type.name == "map" ? Type::Kind::map : Type::Kind::list;
    type.parts.push_back(parse_type(text));
    take_letter(text, '>');
  } else {
    type.kind = Type::Kind::shape;
    type.shape = &shape(type.name);
  }
  return type;
}

const Shape& Vocabulary::shape(std::string_view name) const {
  const auto found = shapes_.find(name);
  if (found == shapes_.end()) {
    throw std::runtime_error("the vocabulary has no shape `" + std::string(name) + "`");
  }
  return found->second;
}

const Row* Vocabulary::claim(std::string_view name) const {
  auto found = claims_.find(name);
  // No entry's name is longer, and trying every ending of a huge key would take hours.
  constexpr std::size_t longest_ending = 200;
  for (std::size_t start = std::max(name.size(), longest_ending + 1) - longest_ending;
       found == claims_.end() && start < name.size(); ++start) {
    found = claims_.find("<name>" + std::string(name.substr(start)));
  }
  return found != claims_.end() ? &found->second : nullptr;
}

}  // namespace conform::spec
