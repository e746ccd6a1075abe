#include "harness/plan/family.hpp"

#include <format>
#include <memory>
#include <utility>

#include "harness/plan/llm_provider.hpp"
#include "harness/plan/portable/graphs.hpp"
#include "harness/plan/portable/tasks.hpp"
#include "harness/plan/provider_calls.hpp"

namespace conform::plan {
namespace {

/// Gives each reply an id and token counts of its own, by which its span is known.
void distinguish_replies(MockProvider& mock) {
  std::int64_t number = 0;
  for (MockReply& reply : mock.replies) {
    if (reply.status == 200 && reply.body) {
      ++number;
      identify_reply(*reply.body, std::format("reply-{}", number), "test-model");
      add_usage(*reply.body, 100 + number, 10 + number);
    }
  }
}

/// Each call has one reply, which only the request with its path gets.
void script_calls(Outline& outline, MockProvider& mock) {
  for (Activity& call : outline.activities) {
    if (call.kind != Activity::Kind::call) {
      continue;
    }
    call.reply = mock.replies.size();
    MockReply& reply = mock.replies.emplace_back();
    reply.when.mentions = {std::format("{}{}{}", path_opening, call.path, path_closing)};
    reply.status = call.fails ? 500 : 200;
    reply.body = call.fails ? Json{{"error", {{"message", "the call fails on purpose"}}}}
                            : openai_reply("Done.");
  }
}

Outline lower_portable_graph(Lowering& lowering, const Node& graph) {
  const PortableParts nodes = read_portable_graph(graph);
  Outline outline = unfold(nodes);
  script_calls(outline, mock_provider(lowering, "llm"));
  write_portable_graphs(lowering, nodes);
  lowering.need("tracing");
  lowering.plan["otel"].emplace("observer", Json::object());
  lowering.add_action({{"do", "invoke"}, {"graph", root_graph}, {"state", Json::object()}});
  return outline;
}

/// The ensemble family has already lowered a `portable_ensemble` as it does any other.
bool lower_portable(Lowering& lowering) {
  const Node* graph = lowering.source.find("portable_graph");
  const Node* written = graph != nullptr ? graph : lowering.source.find("portable_ensemble");
  if (written == nullptr) {
    return false;
  }
  if (lowering.mocks.size() != (graph != nullptr ? 0 : 1)) {
    written->reject("a portable case scripts the mock itself, so it can have no other replies");
  }
  Outline outline = graph != nullptr ? lower_portable_graph(lowering, *graph)
                                     : unfold_tasks(*written, lowering.mocks.front());
  distinguish_replies(lowering.mocks.front());
  outline.activities.front().position = written->position;
  for (const Activity& activity : outline.activities) {
    if (activity.kind == Activity::Kind::delegation) {
      lowering.need("ensemble.delegation");
    }
  }
  lowering.outline = std::make_shared<const Outline>(std::move(outline));
  return true;
}

}  // namespace

Family portable_family() {
  return {.calls = lower_portable};
}

}  // namespace conform::plan
