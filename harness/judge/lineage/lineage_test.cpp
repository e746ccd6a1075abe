#include "harness/judge/lineage/lineage.hpp"

#include <format>
#include <set>

#include <catch2/catch_test_macros.hpp>

#include "harness/base/random.hpp"
#include "harness/judge/judge.hpp"

namespace conform::judge {
namespace {

using plan::Activity;
using Rules = std::set<std::string>;

constexpr std::string_view nested_case = R"(
portable_graph:
  outer:
    instances: 2
    before_instance: [call]
    nodes:
      fork:
        branches:
          left: {after: [span], nodes: {ask: [call], check: [span]}}
          right:
            nodes:
              ask: {attempts: 2, before: [call], steps: [call, {fails: raise, times: 1}]}
              inner: {instances: 2, nodes: {check: [call, call]}}
  ask: [call]
expected: {outcome: completed})";

constexpr std::string_view ensemble_case = R"(
portable_ensemble:
  workflow: parallel
  agents: {Scout: {}}
  tools: {almanac: {duration_ms: 20}, compass: {outcome: ERROR}}
  tasks:
    - {agent: Scout, description: One, turns: [calls: [almanac], answers: Done.]}
    - {agent: Scout, description: Two, turns: [calls: [compass], answers: Done.]}
expected: {outcome: completed})";

/// The trace of an engine without a defect, to be spoilt. The seed decides its wrapper spans.
class HonestTrace {
 public:
  explicit HonestTrace(std::string_view text, std::uint64_t seed = 0) : random_(seed) {
    const spec::Vocabulary vocabulary;
    outline_ = *prepare(fixture::parse_cases("case.yaml", std::string(text)).front(), vocabulary)
                    .lowered.outline;
    evidence.actions.emplace_back();
    for (const Activity& activity : activities()) {
      add(activity);
    }
    for (std::size_t index = 1; index < activities().size(); ++index) {
      while (random_.chance(30)) {
        Span wrapper = spans()[0];
        wrapper.id = std::format("wrapper {}", spans().size());
        wrapper.name = "wrapper";
        wrapper.start += 1;
        wrapper.parent = std::exchange(spans()[index].parent, wrapper.id);
        spans().push_back(std::move(wrapper));
      }
    }
  }

  [[nodiscard]] const std::vector<Activity>& activities() const { return outline_.activities; }
  /// The first are those of the activities, by their indexes.
  std::vector<Span>& spans() { return evidence.actions[0].traffic.spans; }

  Span& span(std::string_view path) {
    const auto found = std::ranges::find(activities(), path, &Activity::path);
    return spans().at(static_cast<std::size_t>(found - activities().begin()));
  }

  [[nodiscard]] bool encloses(std::size_t outer, std::size_t inner) const {
    return inner == outer || (inner != 0 && encloses(outer, activities()[inner].parent));
  }

  [[nodiscard]] Rules broken() const {
    Rules rules;
    for (const Mismatch& mismatch : judge_lineage(outline_, names_, evidence)) {
      rules.insert(mismatch.path.at(1).name);
    }
    return rules;
  }

  Evidence evidence;

 private:
  void add(const Activity& activity) {
    constexpr Timestamp slot = 100'000'000;
    const std::size_t index = spans().size();
    Span span{
        .id = std::to_string(index),
        .parent = index == 0 ? "" : std::to_string(activity.parent),
        .trace_id = "trace",
        .name = activity.kind == Activity::Kind::user_span ? activity.path : "run " + activity.name,
        .status = activity.fails ? SpanStatus::error : SpanStatus::unset,
        .start = (index + 1) * slot,
        .end = (index + (activity.is_leaf() ? 2 : 1000)) * slot,
        .origin = std::make_shared<Origin>()};
    if (activity.kind == Activity::Kind::call) {
      span.name = "chat";
      span.attributes = {{"gen_ai.operation.name", "chat"}, {"gen_ai.response.id", span.id}};
      evidence.actions[0].traffic.requests.push_back(
          {.reply_index = activity.reply,
           .call =
               ModelCall{.response_id = span.id.text(), .began = span.start, .ended = span.end}});
    }
    spans().push_back(std::move(span));
  }

  Random random_;
  plan::Outline outline_;
  protocol::SpanNames names_{"run {name}", "run {name}", "run {name}"};
};

TEST_CASE("wrapper spans are never a breach of lineage") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    CHECK(HonestTrace(nested_case, seed).broken().empty());
    CHECK(HonestTrace(ensemble_case, seed).broken().empty());
  }
}

TEST_CASE("a leaf under any node, task, instance or branch off its path is a breach") {
  for (const std::string_view text : {nested_case, ensemble_case}) {
    HonestTrace trace(text, 1);
    const std::vector<Activity>& all = trace.activities();
    for (std::size_t leaf = 0; leaf < all.size(); ++leaf) {
      for (std::size_t host = 0; all[leaf].is_leaf() && host < all.size(); ++host) {
        if (!all[host].is_leaf() && !trace.encloses(host, leaf)) {
          const SpanId parent = std::exchange(trace.spans()[leaf].parent, std::to_string(host));
          INFO(all[leaf].path << " under " << all[host].path);
          CHECK_FALSE(trace.broken().empty());
          trace.spans()[leaf].parent = parent;
        }
      }
    }
  }
}

TEST_CASE("the attempts of a node may share one span, whatever its mark") {
  HonestTrace trace(R"(
portable_graph: {ask: {attempts: 2, steps: [call, {fails: raise, times: 1}]}}
expected: {outcome: completed})");
  trace.span("ask/call_1#1").parent = trace.span("ask").id;
  CHECK(trace.broken() == Rules{"under_twin"});
  trace.spans().at(3).name = "something else";
  CHECK(trace.broken().empty());
  trace.span("ask").status = SpanStatus::ok;
  CHECK(trace.broken().empty());
}

TEST_CASE("each other defect of a graph's trace breaks its own lineage rule") {
  HonestTrace trace(nested_case);
  Traffic& traffic = trace.evidence.actions[0].traffic;
  std::string rule;
  SECTION("a call that is never made") {
    traffic.requests.pop_back();
    rule = "not_made";
  }
  SECTION("no span at all") {
    traffic.spans.clear();
    rule = "span_count";
  }
  SECTION("a call that skips its node") {
    trace.span("ask/call_1").parent = "0";
    rule = "wrong_ancestors";
  }
  SECTION("a call in a trace of its own") {
    trace.span("ask/call_1").trace_id = "another";
    rule = "other_trace";
  }
  SECTION("a failed attempt without a mark") {
    trace.span("outer[1]/fork[right]/ask").status = SpanStatus::ok;
    rule = "unmarked_failure";
  }
  SECTION("a successful run with a mark") {
    traffic.spans[0].status = SpanStatus::error;
    rule = "marked_success";
  }
  SECTION("a span that never ends") {
    trace.evidence.actions[0].result["open_spans"] = {"wrapper"};
    rule = "left_open";
  }
  CHECK(trace.broken() == Rules{rule});
}

TEST_CASE("each defect in the times of an ensemble's trace breaks its own lineage rule") {
  HonestTrace trace(ensemble_case);
  Span& tool = trace.span("task_1/turn_1/almanac");
  std::string rule = "wrong_width";
  SECTION("a tool without width") {
    tool.start = tool.end;
  }
  SECTION("a tool as wide as its task") {
    tool.end = trace.span("task_1").end;
  }
  SECTION("an iteration that outlasts the next") {
    trace.span("task_1/turn_1").end = trace.span("task_1").end;
    rule = "out_of_order";
  }
  CHECK(trace.broken() == Rules{rule});
}

}  // namespace
}  // namespace conform::judge
