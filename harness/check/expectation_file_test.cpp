#include "harness/check/expectation_file.hpp"

#include <format>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "harness/base/random.hpp"

namespace conform::check {
namespace {

/// A few spans, which also go to Langfuse. Each seed gives others.
Evidence small_evidence(std::uint64_t seed) {
  Random random(seed);
  const auto origin = std::make_shared<const Origin>(
      Origin{.resource = {{"telemetry.sdk.language", random.below(2) == 0 ? "go" : "nodejs"}}});
  Traffic traffic;
  for (std::size_t count = 1 + random.below(4); traffic.spans.size() < count;) {
    const std::size_t number = traffic.spans.size();
    const std::size_t parent = random.below(number + 1);
    const Timestamp start = (1 + random.below(3)) * 1'000'000;
    Span span{.id = std::to_string(number),
              .parent = parent < number ? std::to_string(parent) : "",
              .trace_id = parent < number ? traffic.spans[parent].trace_id
                                          : TraceId(std::to_string(random.below(2))),
              .name = random.below(2) == 0 ? "a" : "b",
              .attributes = {{"n", random.below(2)},
                             {"input.value", std::format(R"({{"n": {}}})", random.below(2))}},
              .start = start,
              .end = start + (random.below(3) * 1'000'000),
              .origin = origin};
    if (random.below(2) == 0) {
      span.events.push_back(
          {.name = "exception",
           .attributes = {{"exception.type", random.below(2) == 0 ? "Late" : "Lost"}}});
    }
    traffic.spans.push_back(std::move(span));
  }
  traffic.langfuse_spans = traffic.spans;
  return evidence_of(std::move(traffic));
}

ExpectationFile expecting(const std::string& assertions) {
  return ExpectationFile(fixture::parse_cases("e.yaml", "expected: {" + assertions + "}").at(0));
}

TEST_CASE("an assertion is settled in place only if it holds for the whole view") {
  const std::string assertions = GENERATE(
      "span_tree: [{name: a, children: []}]", "span_tree: [{name: a, count: {min: 1, max: 2}}]",
      "span_tree: [{name: a}, {name: b, duration_ms: {max: 1}}]",
      "span_tree_include: [{children: [{name: a}, {name: b}], children_start_in_order: true}]",
      "span_tree_include: [{attributes: {n: <id_n>}, children_include: [{attributes: {n: "
      "<id_n>}}]}]",
      "spans_anywhere: [{name: a, trace_id: <trace_id_t>}, {name: b, trace_id: <trace_id_t>}]",
      "spans_anywhere: [{attributes: {n: 1.0}, count: 0}]",
      "spans_anywhere: [{attribute_json: {input.value: {n: 1}}, count: 0}]",
      "spans_anywhere: [{exception: {type: Late}, count: 1}]",
      "spans_anywhere: [{exception_recorded: false, count: 0}]",
      "spans_anywhere: [{event_attributes_present: ['<re:exc.*>'], count: 0}]",
      "langfuse_trace: {name: a, observations: [{type: span, input: {n: 1}}]}",
      "langfuse_traces: [{observations_include: [{name: a, prompt_entity_link_absent: true}]}]",
      "spans_anywhere: [{name: a, trace_id: <trace_id_t>}, {name: b, trace_id: <trace_id_t>, "
      "count: 0}]");
  const ExpectationFile expectation = expecting(assertions);
  constexpr std::uint64_t seeds = 150;
  std::uint64_t passes = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    CAPTURE(assertions, seed);
    Evidence evidence = small_evidence(seed);
    const bool is_settled = !expectation.settle_in_place(EvidenceTrees(evidence)).empty();
    const bool holds =
        judge::assertions_hold(expectation.prepared, expectation.view_of(std::move(evidence)));
    // The first guess at a token's value may be wrong.
    const bool has_token = assertions.find("id_") != std::string::npos;
    REQUIRE((is_settled == holds || (holds && has_token)));
    passes += is_settled ? 1 : 0;
  }
  CAPTURE(assertions);
  CHECK((passes > 0 && passes < seeds));
}

TEST_CASE("a long list is paired in place by the literals of its entries and their children") {
  const auto origin = std::make_shared<const Origin>();
  Traffic traffic;
  std::string entries;
  for (int number = 0; number < 50; ++number) {
    const std::string trace = std::to_string(number);
    traffic.spans.push_back({.id = "1", .trace_id = trace, .name = "a", .origin = origin});
    traffic.spans.push_back({.id = "2",
                             .parent = "1",
                             .trace_id = trace,
                             .attributes = {{"n", number}},
                             .origin = origin});
    entries.insert(0, std::format("{{name: a, children: [{{attributes: {{n: {}}}}}]}},", number));
  }
  const ExpectationFile expectation = expecting("span_tree: [" + entries + "]");
  CHECK(expectation.settle_in_place(EvidenceTrees(evidence_of(traffic))).size() == 1);
  traffic.spans.back().attributes["n"] = 0;
  CHECK(expectation.settle_in_place(EvidenceTrees(evidence_of(traffic))).empty());
}

TEST_CASE("spans that repeat an id are left to the whole view") {
  Evidence evidence = small_evidence(1);
  const ExpectationFile expectation = expecting("spans_anywhere: [{name: c, count: 0}]");
  CHECK(expectation.settle_in_place(EvidenceTrees(evidence)).size() == 1);
  std::vector<Span>& spans = evidence.actions.front().traffic.spans;
  spans.push_back(spans.front());
  CHECK(expectation.settle_in_place(EvidenceTrees(evidence)).empty());
}

}  // namespace
}  // namespace conform::check
