#include "adapter/protocol/schema/json_schema.hpp"

#include <catch2/catch_test_macros.hpp>

namespace conform::json_schema {
namespace {

/// The locations of the violations, a space apart.
std::string violated_at(std::string_view schema, std::string_view instance) {
  std::string locations;
  for (const Violation& violation : find_violations(parse_json(schema), parse_json(instance))) {
    locations += (locations.empty() ? "" : " ") + violation.location;
  }
  return locations;
}

}  // namespace

TEST_CASE("a missing or forbidden part is located at its own pointer") {
  CHECK(violated_at(R"({"required": ["a/b", "c d"], "additionalProperties": false})",
                    R"({"~": 1})") == "#/~0 #/a~1b #/c%20d");
  CHECK(violated_at(R"({"dependentRequired": {"a": ["b"], "c": ["d"]}})", R"({"a": 1})") == "#/b");
  CHECK(violated_at(R"({"prefixItems": [{"type": "string"}], "items": false})", "[1, 2]") ==
        "#/0 #/1");
}

TEST_CASE("a union reports the alternatives whose type fits, or else itself") {
  const auto* nullable = R"({"$defs": {"site": {"type": "object", "required": ["lat"]}},
                             "anyOf": [{"$ref": "#/$defs/site"}, {"type": "null"}]})";
  CHECK(violated_at(nullable, "null").empty());
  CHECK(violated_at(nullable, "{}") == "#/lat");
  CHECK(describe(find_violations(parse_json(nullable), 3)) ==
        R"(#: anyOf: type ["object","null"])");
  CHECK(violated_at(R"({"oneOf": [{"minimum": 1}, {"maximum": 5}]})", "3") == "#");
}

TEST_CASE("if, not and contains discard the results of their subschemas") {
  CHECK(violated_at(R"({"if": {"required": ["a"]}, "else": {"required": ["b"]}})", "{}") == "#/b");
  CHECK(violated_at(R"({"not": {"required": ["a"]}})", "{}").empty());
  CHECK(violated_at(R"({"contains": {"const": 1}, "maxContains": 1})", "[1, 2]").empty());
  CHECK(violated_at(R"({"contains": {"const": 1}, "maxContains": 1})", "[1, 1.0]") == "#");
}

TEST_CASE("numbers and strings are measured as JSON Schema says") {
  CHECK(violated_at(R"({"type": "integer", "multipleOf": 0.1})", "3.0").empty());
  CHECK(violated_at(R"({"type": "integer", "exclusiveMaximum": 2.5})", "2.5") == "# #");
  CHECK(violated_at(R"({"maxLength": 2, "minimum": 9, "pattern": "é$"})", R"("éé")").empty());
  CHECK(violated_at(R"({"uniqueItems": true})", R"([{"a": 1, "b": 2}, {"b": 2, "a": 1}])") == "#");
}

TEST_CASE("a reference to nothing, or to itself, is a violation") {
  CHECK(violated_at(R"({"$ref": "#/$defs/lost"})", "1") == "#");
  CHECK(violated_at(R"({"$ref": "#"})", "1") == "#");
}

}  // namespace conform::json_schema
