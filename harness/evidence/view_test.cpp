#include "harness/evidence/view.hpp"

#include <catch2/catch_test_macros.hpp>

namespace conform {
namespace {

Traffic traffic_in(const std::string& language) {
  const auto origin =
      std::make_shared<const Origin>(Origin{.resource = {{"telemetry.sdk.language", language}}});
  Traffic traffic;
  traffic.spans = {{.id = "1", .start = 9'000'000, .end = 9'500'000, .origin = origin},
                   {.id = "2", .start = 7'000'000, .end = 8'000'000, .origin = origin}};
  traffic.langfuse_spans = {traffic.spans[0]};
  traffic.logs = {{.body = "hot", .time = 8'000'000, .origin = origin}};
  traffic.passed_over = {"a metric"};
  return traffic;
}

TEST_CASE("the same traffic has the same view, from an adapter or a program, copied or moved") {
  const Json reply = parse_json(R"({"results": [{}], "spans_ended": {"private": 2}})");
  const Evidence from_adapter = assemble_evidence(reply, {.actions = {traffic_in("go")}});
  const Json view = evidence_view(from_adapter);
  CHECK(view == evidence_view(evidence_of(traffic_in("go"))));
  const Json& action = view.at("actions").at(0);
  CHECK(action.at("spans").at(0).at("start") == 2);
  CHECK(action.at("observations").at(0).at("start") == 2);
  CHECK(action.at("logs").at(0).at("time") == 1);
}

TEST_CASE("a view has only the parts that are asked for") {
  const Evidence evidence = evidence_of(traffic_in("go"));
  CHECK(json_text(evidence_view(evidence, {.spans = false, .logs = false, .langfuse = false})) ==
        R"({"actions":[{"requests":[]}]})");
  const Json searched =
      evidence_view(evidence, {.every_origin = false, .unread = true})["actions"][0];
  CHECK(searched.at("spans").at(0).contains("resource"));
  CHECK_FALSE(searched.at("spans").at(1).contains("resource"));
  CHECK(searched.at("passed_over").at(0) == "a metric");
}

}  // namespace
}  // namespace conform
