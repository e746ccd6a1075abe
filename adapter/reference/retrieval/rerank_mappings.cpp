#include <format>

#include "adapter/reference/provider/errors.hpp"
#include "adapter/reference/provider/wire_json.hpp"
#include "adapter/reference/retrieval/mapping.hpp"

namespace conform::retrieval {
namespace {

Json tei_rerank_request(const Json& /*provider*/, const Json& call, const Json& chunk) {
  Json body = {{"query", member(call, "query")},
               {"texts", chunk},
               {"truncate", false},
               {"return_text", setting(call, "return_documents") == true}};
  provider::add_extras(body, setting(call, "extras"));
  return body;
}

/// The body that the hosted providers share, after the members in `body`.
Json hosted_rerank_request(const Json& provider, const Json& call, const Json& chunk, Json body) {
  body["model"] = member(provider, "model");
  body["query"] = member(call, "query");
  body["documents"] = chunk;
  set_if_given(body, "top_n", member(call, "top_k"));
  provider::add_extras(body, setting(call, "extras"));
  return body;
}

Json jina_rerank_request(const Json& provider, const Json& call, const Json& chunk) {
  return hosted_rerank_request(
      provider, call, chunk,
      {{"return_documents", setting(call, "return_documents") == true}, {"truncation", false}});
}

Json cohere_rerank_request(const Json& provider, const Json& call, const Json& chunk) {
  return hosted_rerank_request(provider, call, chunk, Json::object());
}

Figures stand_in_figures(const Json& body) {
  Figures figures = cohere_figures(body);
  figures.model = member(body, "model");
  return figures;
}

}  // namespace

RerankMapping rerank_mapping(std::string_view vendor) {
  if (vendor == "tei") {
    return {.route = {"tei", "/rerank", tei_batch_size, tei_rerank_request, tei_figures},
            .score = "score",
            .echo = "text",
            .sends_top_k = false};
  }
  if (vendor == "jina") {
    return {.route = {"jina", "/v1/rerank", uncapped, jina_rerank_request, jina_figures},
            .results = "results",
            .score = "relevance_score",
            .echo = "document"};
  }
  if (vendor == "cohere" || vendor == "stand_in") {
    const bool stand_in = vendor == "stand_in";
    return {.route = {"cohere", "/v2/rerank", uncapped, cohere_rerank_request,
                      stand_in ? stand_in_figures : cohere_figures},
            .results = "results",
            .score = "relevance_score",
            .echo = stand_in ? "document" : ""};
  }
  throw reference::PlanError(std::format("there is no rerank mapping \"{}\"", vendor));
}

}  // namespace conform::retrieval
