#include "harness/explore/model/calls.hpp"

#include <array>
#include <format>

#include "schema/embedded.hpp"

namespace conform::explore {

const CallKind& kind_of(const Step& call) {
  // In the order of `Step::Kind`.
  static constexpr std::array<CallKind, 4> kinds{{
      {"tool", "openarmature.tool.call", "tool", "ToolCallEvent", "ToolCallFailedEvent", nullptr,
       nullptr},
      {"llm", "openarmature.llm.complete", "generation", "LlmCompletionEvent", "LlmFailedEvent",
       "chat", "mock_llm"},
      {"embedding", "openarmature.embedding.complete", "embedding", "EmbeddingEvent",
       "EmbeddingFailedEvent", "embeddings", "mock_embedding"},
      {"rerank", "openarmature.rerank.complete", "retriever", "RerankEvent", "RerankFailedEvent",
       "rerank", "mock_rerank"},
  }};
  return kinds.at(static_cast<std::size_t>(call.kind));
}

const Json& variants_of(Step::Kind kind) {
  static const Json table =
      parse_json(schema::embedded_files("schema/explore/calls.yaml").at(0).text);
  return table.at(kind_of({.kind = kind}).word);
}

std::string model_of(const Step& call) {
  if (call.retried) {
    return std::format("busy-{}-model", call.number);
  }
  return std::format("{}-{}-model", call.fails ? "broken" : "sound", call.variant);
}

}  // namespace conform::explore
