#include "adapter/reference/capability.hpp"

#include "adapter/reference/prompts/active_prompt.hpp"
#include "adapter/reference/provider/call.hpp"
#include "adapter/reference/retrieval/batches.hpp"
#include "adapter/reference/retrieval/operations.hpp"
#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {
namespace {

Task<Json> embed_step(const Json& step, Context& context) {
  Json call = step;
  if (!step.contains("input")) {
    call["input"] = Json::array({active_prompt_text(context)});
  }
  co_return co_await retrieval::embed(provider::provider_of(step, context), call, context);
}

Task<Json> rerank_step(const Json& step, Context& context) {
  Json call = step;
  if (!step.contains("query")) {
    call["query"] = active_prompt_text(context);
  }
  co_return co_await retrieval::rerank(provider::provider_of(step, context), call, context);
}

/// By default it probes with the least request that the mapping takes, which is no call and so has
/// no event.
Task<Json> retrieval_ready_step(const Json& step, Context& context) {
  const Json& bound = provider::provider_of(step, context);
  if (member(step, "probe") == "catalogue") {
    provider::HttpRequest request{.method = "GET",
                                  .url = provider::url_of(bound, "/v1/models", context)};
    request.headers.emplace_back("Authorization", "Bearer " + text_member(bound, "api_key"));
    co_await provider::check_catalogue(bound, std::move(request), context);
    co_return nullptr;
  }
  const std::string vendor = text_member(bound, "vendor");
  const retrieval::Route route = member(bound, "kind") == "embedding"
                                     ? retrieval::embedding_mapping(vendor).route
                                     : retrieval::rerank_mapping(vendor).route;
  const Json call = {{"query", "ready"}};
  const Json items = Json::array({"ready"});
  co_await retrieval::send_in_batches(route, bound, call, items, context,
                                      [](const retrieval::Batch&) {});
  co_return nullptr;
}

void install_retrieval(Engine& engine) {
  engine.extensions().steps["retrieval_ready"] = retrieval_ready_step;
  engine.extensions().steps["embed"] = embed_step;
  engine.extensions().steps["rerank"] = rerank_step;
}

}  // namespace

Capability retrieval_capability() {
  return {.features = {"embedding.openai", "embedding.tei", "embedding.jina", "embedding.cohere",
                       "rerank.tei", "rerank.jina", "rerank.cohere", "rerank.stand_in",
                       "retrieval.chunk_override", "retrieval.ready"},
          .install = install_retrieval};
}

}  // namespace conform::reference
