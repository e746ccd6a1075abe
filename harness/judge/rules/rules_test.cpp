#include "harness/judge/rules/rules.hpp"

#include <catch2/catch_test_macros.hpp>

namespace conform::judge {
namespace {

Span span_called(const std::string& name, const std::string& id, const std::string& parent = {}) {
  return {.id = id, .parent = parent, .trace_id = "t", .name = name, .start = 1, .end = 2};
}

std::string broken_structure(const Evidence& evidence, Breaches form = Breaches::each) {
  std::string paths;
  for (const Mismatch& mismatch : apply_rules({"structure"}, EvidenceTrees(evidence), form)) {
    paths += text_of(mismatch.path).substr(std::string_view("rules/structure/").size()) + " ";
  }
  return paths;
}

TEST_CASE("a parent may be remote, invented, global, or from another action") {
  Evidence evidence;
  evidence.actions.resize(2);
  std::vector<Span>& spans = evidence.actions[0].traffic.spans;
  spans = {span_called("remote", "1", "x"), span_called("root", "2", "x"),
           span_called("a", "3", "4")};
  spans[0].remote_parent = true;
  spans[1].attributes["langfuse.internal.as_root"] = true;
  evidence.actions[1].traffic.global_spans = {span_called("global", "4")};
  evidence.actions[1].traffic.langfuse.add({.id = "4", .trace_id = "t", .start = 1});
  CHECK(broken_structure(evidence).empty());
}

TEST_CASE("each fault of structure is found on the span that has it") {
  Traffic traffic;
  traffic.spans = {span_called("foreign", "4", "1"), span_called("backwards", "5"),
                   span_called("below", "1", "2"),   span_called("a", "2", "3"),
                   span_called("b", "3", "2"),       span_called("twin", "1")};
  traffic.spans[0].trace_id = "other";
  traffic.spans[1].start = 3;
  traffic.langfuse.add(
      {.id = "9", .parent = "1", .trace_id = "t", .start = 1, .fields = {{"name", "dangling"}}});
  CHECK(broken_structure(evidence_of(traffic)) ==
        "missing_parent/foreign missing_parent/dangling duplicate_id/twin cycle/a cycle/b "
        "ends_before_start/backwards ");
}

TEST_CASE("spans that break a rule alike are a mismatch each, or one summary") {
  Traffic traffic;
  traffic.spans = {span_called("a", "1", "x"), span_called("a", "2", "x")};
  CHECK(broken_structure(evidence_of(traffic)) == "missing_parent/a missing_parent/a ");
  CHECK(broken_structure(evidence_of(traffic), Breaches::summarised) == "missing_parent/a ");
}

}  // namespace
}  // namespace conform::judge
