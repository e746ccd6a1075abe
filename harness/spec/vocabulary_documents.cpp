#include "harness/spec/vocabulary_documents.hpp"

#include <algorithm>
#include <format>

#include <re2/re2.h>

namespace conform::spec {
namespace {

Json definition_reference(const std::string& name) {
  return {{"$ref", "#/$defs/" + name}};
}

Json place_schema(const Type& type);

/// The forms that the type takes, apart from null and tokens.
Json type_forms(const Type& type) {
  switch (type.kind) {
    case Type::Kind::scalar:
      return Json::array(
          {{{"type",
             type.name == "int" ? "integer" : (type.name == "bool" ? "boolean" : type.name)}}});
    case Type::Kind::choice:
      return Json::array({{{"enum", type.choices}}});
    case Type::Kind::list:
      return Json::array({{{"type", "array"}, {"items", place_schema(type.parts[0])}}});
    case Type::Kind::map:
      return Json::array(
          {{{"type", "object"}, {"additionalProperties", place_schema(type.parts[0])}}});
    case Type::Kind::shape:
      return Json::array({definition_reference(type.name)});
    case Type::Kind::data:
      return Json::array({true});
    case Type::Kind::either:
      break;
  }
  Json forms = Json::array();
  for (const Type& part : type.parts) {
    forms.push_back(type_forms(part)[0]);
  }
  return forms;
}

Json place_schema(const Type& type) {
  if (type.kind == Type::Kind::data) {
    return Json::object();
  }
  Json forms = type_forms(type);
  forms.push_back(definition_reference("_token"));
  return {{"anyOf", forms}};
}

Json shape_schema(const Shape& shape) {
  Json properties = Json::object();
  for (const auto& [key, row] : shape.rows) {
    Type either{.kind = Type::Kind::either};
    for (auto [other, end] = shape.rows.equal_range(key); other != end; ++other) {
      const Type& type = other->second->type;
      const auto parts =
          type.kind == Type::Kind::either ? std::span(type.parts) : std::span(&type, 1);
      either.parts.insert(either.parts.end(), parts.begin(), parts.end());
    }
    if (!properties.contains(key)) {
      properties[key] = place_schema(either.parts.size() == 1 ? either.parts[0] : either);
      properties[key]["description"] = row->doc;
    }
  }
  Json schema = {{"description", shape.doc}, {"type", "object"}, {"properties", properties}};
  if (shape.takes_claims) {
    schema["$ref"] = "#/$defs/_claims";
  }
  if (shape.others.empty() || !shape.others[0]->named_by.empty()) {
    // A pattern would apply to a key that has a row of its own as well.
    schema["patternProperties"] = {{"absent_keys$", true}};
    // A label is any word that the case binds, which a schema cannot know. Its value is a mapping.
    schema["unevaluatedProperties"] =
        shape.others.empty() ? Json(false) : place_schema(shape.others[0]->type);
  }
  return schema;
}

Json claims_schema(const Vocabulary& vocabulary) {
  constexpr std::string_view placeholder = "<name>";
  Json schema = {{"properties", Json::object()}, {"patternProperties", Json::object()}};
  for (const auto& [name, row] : vocabulary.claims()) {
    if (name.starts_with(placeholder)) {
      schema["patternProperties"]["." + name.substr(placeholder.size()) + "$"] = true;
    } else {
      schema["properties"][name] = true;
    }
  }
  return schema;
}

std::string table_cell(std::string text) {
  RE2::GlobalReplace(&text, R"(\|)", R"(\\|)");
  RE2::GlobalReplace(&text, R"(\s*\n\s*)", " ");
  return text;
}

std::string reference_line(std::string_view key, const Row& row) {
  return std::format("| {} | `{}` | {}{} |\n", key, table_cell(row.type_text), table_cell(row.doc),
                     row.required ? " Required." : "");
}

}  // namespace

std::string editor_schema_text(const Vocabulary& vocabulary) {
  Json definitions = Json::object();
  definitions["_token"] =
      parse_json(R"({"anyOf": [{"type": "null"}, {"type": "string", "pattern": "^<.*>$"},
      {"type": "object", "required": ["non_empty_string"]},
      {"type": "object", "minProperties": 1, "propertyNames": {"enum": ["min", "max", "above", "below"]}},
      {"type": "object", "required": ["harness_parameterized"]}]})");
  definitions["_claims"] = claims_schema(vocabulary);
  for (const auto& [name, shape] : vocabulary.shapes()) {
    definitions[name] = shape_schema(shape);
  }
  definitions["case"]["properties"]["cases"] = {{"type", "array"},
                                                {"items", definition_reference("case")},
                                                {"description", "The file's cases, at its root."}};
  // One definition a line keeps the file small, and its changes legible.
  std::string text = R"({"$schema": "https://json-schema.org/draft/2020-12/schema",
 "title": "A conform fixture",
 "$comment": "Made by `conform lint --print schema` from schema/vocabulary.",
 "$ref": "#/$defs/case",
 "$defs": {)";
  for (auto entry = definitions.begin(); entry != definitions.end(); ++entry) {
    text += (entry == definitions.begin() ? "\n  " : ",\n  ") + json_text(entry.key()) + ": " +
            json_text(*entry);
  }
  return text + "\n}}\n";
}

std::string directive_reference(const Vocabulary& vocabulary) {
  std::string text =
      "# Directive reference\n\n"
      "Every key that a fixture may hold. A file is a [`case`](#case), or has a list of them "
      "under\n"
      "`cases`. [The vocabulary](../schema/vocabulary/README.md) explains the types.\n"
      "`conform lint --print reference` makes this page.\n";
  std::vector<const Shape*> shapes;
  for (const auto& [name, shape] : vocabulary.shapes()) {
    shapes.push_back(&shape);
  }
  std::ranges::stable_partition(shapes, [](const Shape* shape) {
    return shape->name == "case" || shape->name == "expected" || shape->name == "node";
  });
  for (const Shape* shape : shapes) {
    text += std::format("\n## {}\n\n{}{}\n", shape->name, shape->doc,
                        shape->takes_claims ? " Any other key is a named claim." : "");
    if (!shape->rows.empty() || !shape->others.empty()) {
      text += "\n| Key | Type | Meaning |\n|---|---|---|\n";
    }
    for (const auto& [key, row] : shape->rows) {
      text += reference_line("`" + key + "`", *row);
    }
    for (const Row* row : shape->others) {
      text += reference_line("any other", *row);
    }
  }
  return text;
}

}  // namespace conform::spec
