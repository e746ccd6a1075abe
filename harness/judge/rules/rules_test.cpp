#include "harness/judge/rules/rules.hpp"

#include <catch2/catch_test_macros.hpp>

namespace conform::judge {
namespace {

std::string broken_structure(const std::string& actions) {
  std::string paths;
  const Json view = parse_json(R"({"actions":[)" + actions + "]}");
  for (const Mismatch& mismatch : apply_rules({"structure"}, view)) {
    paths += text_of(mismatch.path).substr(std::string_view("rules/structure/").size()) + " ";
  }
  return paths;
}

TEST_CASE("a parent may be remote, invented, global, or from another action") {
  CHECK(broken_structure(R"(
    {"spans": [{"id": "1", "parent": "x", "remote_parent": true},
               {"id": "2", "parent": "x", "attributes": {"langfuse.internal.as_root": true}},
               {"id": "3", "parent": "4"}]},
    {"global_spans": [{"id": "4"}], "observations": [{"id": "4", "start": 1, "end": null}]})")
            .empty());
}

TEST_CASE("each fault of structure is found on the span that has it") {
  CHECK(broken_structure(R"({"spans": [
    {"name": "below", "id": "1", "parent": "2"},
    {"name": "a", "id": "2", "parent": "3"},
    {"name": "b", "id": "3", "parent": "2"},
    {"name": "twin", "id": "1"},
    {"name": "foreign", "id": "4", "parent": "1", "trace_id": "other"},
    {"name": "backwards", "id": "5", "start": 2, "end": 1}],
    "observations": [{"name": "dangling", "id": "9", "parent": "1"}]})") ==
        "missing_parent/foreign missing_parent/dangling duplicate_id/twin cycle/a cycle/b "
        "ends_before_start/backwards ");
}

}  // namespace
}  // namespace conform::judge
