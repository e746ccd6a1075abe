#include "harness/telemetry/trace_tree.hpp"

#include <algorithm>
#include <functional>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <rapidcheck.h>

namespace conform {
namespace {

TEST_CASE("a walk from the roots reaches every span once, under a parent of its own trace") {
  using Ids = std::tuple<bool, std::uint8_t, std::uint8_t, std::uint8_t>;
  CHECK(rc::check([](const std::vector<Ids>& listed) {
    std::vector<Span> spans;
    spans.reserve(listed.size());
    for (const auto& [trace, id, parent, start] : listed) {
      spans.push_back({.id = std::to_string(id % 12),
                       .parent = std::to_string(parent % 14),
                       .trace_id = trace ? "a" : "b",
                       .start = start});
    }
    const TraceTree tree({spans.begin(), spans.end()});
    std::vector<int> visits(spans.size());
    const std::function<void(const TreeNode*)> walk = [&](const TreeNode* node) {
      ++visits.at(static_cast<std::size_t>(node->span - spans.data()));
      RC_ASSERT(std::ranges::is_sorted(node->children, {}, &TreeNode::start));
      for (const TreeNode* child : node->children) {
        RC_ASSERT(child->parent_id == node->id && child->trace_id == node->trace_id);
        walk(child);
      }
    };
    for (const TreeNode* root : tree.roots()) {
      RC_ASSERT(root->parent == nullptr || root->on_cycle);
      walk(root);
    }
    RC_ASSERT(visits == std::vector(spans.size(), 1));
  }));
}

TEST_CASE("a model call has one meaning in every convention") {
  const Span span{
      .attributes = parse_json(GENERATE(
          R"({"gen_ai.usage.prompt_tokens": 1, "gen_ai.operation.name": "chat", "gen_ai.response.model": "m",
          "gen_ai.usage.input_tokens": 10, "gen_ai.usage.output_tokens": 3})",
          R"({"openinference.span.kind": "LLM", "llm.model_name": "m",
          "llm.token_count.prompt": 10, "llm.token_count.completion": 3})",
          R"({"gen_ai.request.model": "m", "ai.usage.promptTokens": 10, "ai.usage.completionTokens": 3})",
          R"({"langfuse.observation.type": "generation", "langfuse.observation.model.name": "m",
          "langfuse.observation.usage_details": "{\"input\":6,\"input_cached\":4,\"output\":3}"})"))};
  const Meaning meaning = meaning_of(span);
  CHECK(meaning.role == Role::generation);
  CHECK(meaning.model() == "m");
  CHECK(meaning.usage.input == 10);
  CHECK(meaning.usage.output == 3);
}

TEST_CASE("an observation's meaning comes from its fields and its span's attributes") {
  const Observation call{.fields = parse_json(R"({"type": "embedding", "model": "m",
      "usageDetails": {"total": 4}, "metadata": {"attributes": {"gen_ai.response.id": "r"}}})")};
  const Meaning meaning = meaning_of(call);
  CHECK(meaning.is_model_call());
  CHECK(meaning.either_model == "m");
  CHECK(meaning.response_id == "r");
  CHECK(meaning.usage.total == 4);
  CHECK_FALSE(meaning.usage.input);
}

}  // namespace
}  // namespace conform
