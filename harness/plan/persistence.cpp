#include "harness/plan/persistence.hpp"

#include <map>

#include "harness/plan/family.hpp"

namespace conform::plan {
namespace {

/// What each of the spec's named migration mocks lays over the old state.
Json migrated_fields(const std::string& mock) {
  const std::map<std::string, Json> fields{
      {"add_new_field_default", {{"new_field", "v2_default"}}},
      {"add_v2_field", {{"v2_field", "v2_default"}}},
      {"add_v3_field", {{"v3_field", "v3_default"}}},
      {"add_ten_to_value", {{"value", operation("+", {state_field("value"), 10})}}},
      {"multiply_value_by_two", {{"value", operation("*", {state_field("value"), 2})}}},
  };
  return fields.contains(mock) ? fields.at(mock) : Json::object();
}

Json lower_migration(const Node& written) {
  Json migration = {{"from_version", written.at("from_version").text()},
                    {"to_version", written.at("to_version").text()}};
  const Node& function = written.at("migrate");
  if (function.is_map()) {
    migration["fields"] = literal(function.at("update").json());
    return migration;
  }
  const std::string& mock = function.text();
  if (mock.starts_with("raises_") || mock == "should_not_run") {
    migration["raises"] = {{"message", "the migration raised"}, {"mock", mock}};
    if (mock == "raises_keyerror") {
      migration["raises"]["type"] = "KeyError";
    }
  } else {
    migration["fields"] = migrated_fields(mock);
  }
  return migration;
}

}  // namespace

Json lower_migrations(const Node& migrations) {
  Json lowered = Json::array();
  for (const Node& migration : migrations.items()) {
    lowered.push_back(lower_migration(migration));
  }
  return lowered;
}

std::string declared_schema_version(const Lowering& lowering) {
  return text_member(member(member(lowering.plan, "graphs"), root_graph), "schema_version");
}

}  // namespace conform::plan
