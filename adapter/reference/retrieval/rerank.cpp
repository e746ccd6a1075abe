#include <algorithm>
#include <format>
#include <utility>

#include "adapter/reference/provider/errors.hpp"
#include "adapter/reference/retrieval/operations.hpp"
#include "adapter/reference/retrieval/report.hpp"

namespace conform::retrieval {
namespace {

struct ScoredDocument {
  std::size_t index = 0;
  double relevance_score = 0;
  /// The echoed text, or null.
  Json document;
};

void validate_rerank_call(const Json& call) {
  if (text_member(call, "query").empty()) {
    provider::reject_request("the query is empty");
  }
  if (member(call, "documents").empty()) {
    provider::reject_request("the document list is empty");
  }
  if (const Json& top_k = member(call, "top_k"); !top_k.is_null() && top_k <= 0) {
    provider::reject_request("top_k must be positive");
  }
}

Json echoed_text(const Json& echo) {
  if (echo.is_object()) {
    return member(echo, "text").is_string() ? member(echo, "text") : Json();
  }
  if (!echo.is_string() && !echo.is_null()) {
    provider::reject_response("a document echo is neither a string nor an object");
  }
  return echo;
}

void append_results(const RerankMapping& mapping, const Batch& batch, std::size_t top_k,
                    std::vector<ScoredDocument>& results) {
  const Json& listed = mapping.results.empty() ? batch.body : member(batch.body, mapping.results);
  if (!listed.is_array()) {
    provider::reject_response("the response has no list of results");
  }
  if (mapping.sends_top_k && listed.size() > top_k) {
    provider::reject_response(
        std::format("{} results came for a top_k of {}", listed.size(), top_k));
  }
  std::vector<bool> scored(batch.size);
  for (const Json& entry : listed) {
    const Json& score = member(entry, mapping.score);
    if (!score.is_number()) {
      provider::reject_response("a result has no score");
    }
    results.push_back(
        {.index = batch.first + claim_index(member(entry, "index"), scored),
         .relevance_score = score.get<double>(),
         .document = mapping.echo.empty() ? Json() : echoed_text(member(entry, mapping.echo))});
  }
}

Json best_first(std::vector<ScoredDocument> results, std::size_t top_k) {
  std::ranges::stable_sort(results, std::ranges::greater{}, &ScoredDocument::relevance_score);
  results.resize(std::min(results.size(), top_k));
  Json records = Json::array();
  for (const auto& [index, score, document] : results) {
    records.push_back({{"index", index}, {"relevance_score", score}, {"document", document}});
  }
  return records;
}

reference::Task<Outcome> fetch_scores(const RerankMapping& mapping, const Json& provider,
                                      const Json& call, const reference::Context& context) {
  validate_rerank_call(call);
  const std::size_t top_k = call.value("top_k", uncapped);
  std::vector<ScoredDocument> scored;
  const auto read = [&](const Batch& batch) { append_results(mapping, batch, top_k, scored); };
  Outcome outcome;
  outcome.stitched = co_await send_in_batches(mapping.route, provider, call,
                                              member(call, "documents"), context, read);
  const Figures& figures = outcome.stitched.figures;
  if (!figures.search_units.is_null() || !figures.input_tokens.is_null()) {
    outcome.usage = {{"search_units", figures.search_units},
                     {"input_tokens", figures.input_tokens}};
  }
  const Json results = best_first(std::move(scored), top_k);
  outcome.response_fields = {{"results", results}};
  outcome.event_fields = {{"result_count", results.size()}, {"output_results", results}};
  co_return outcome;
}

}  // namespace

reference::Task<Json> rerank(const Json& provider, const Json& call,
                             const reference::Context& context) {
  const RerankMapping mapping = rerank_mapping(text_member(provider, "vendor"));
  const Json& documents = member(call, "documents");
  Operation operation{.name = "Rerank",
                      .route = mapping.route,
                      .provider = provider,
                      .call = call,
                      .request_fields = {{"query", member(call, "query")},
                                         {"documents", documents},
                                         {"document_count", documents.size()},
                                         {"top_k", member(call, "top_k")}}};
  co_return co_await run_and_report(std::move(operation),
                                    fetch_scores(mapping, provider, call, context), context);
}

}  // namespace conform::retrieval
