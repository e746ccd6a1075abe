#include <format>
#include <utility>

#include "adapter/reference/provider/errors.hpp"
#include "adapter/reference/retrieval/operations.hpp"
#include "adapter/reference/retrieval/report.hpp"

namespace conform::retrieval {
namespace {

void validate_embed_call(const Json& call) {
  if (member(call, "input").empty()) {
    provider::reject_request("the input list is empty");
  }
  if (const Json& dimensions = setting(call, "dimensions");
      !dimensions.is_null() && dimensions <= 0) {
    provider::reject_request("dimensions must be positive");
  }
}

void append_vectors(std::vector<Vector> batch, std::size_t inputs, std::vector<Vector>& vectors) {
  if (batch.size() != inputs) {
    provider::reject_response(std::format("{} vectors came for {} inputs", batch.size(), inputs));
  }
  for (Vector& vector : batch) {
    if (!vectors.empty() && vector.size() != vectors.front().size()) {
      provider::reject_response(std::format("the vectors have both {} and {} dimensions",
                                            vectors.front().size(), vector.size()));
    }
    vectors.push_back(std::move(vector));
  }
}

reference::Task<Outcome> fetch_vectors(const EmbeddingMapping& mapping, const Json& provider,
                                       const Json& call, const reference::Context& context) {
  validate_embed_call(call);
  std::vector<Vector> vectors;
  const auto read = [&](const Batch& batch) {
    append_vectors(mapping.vectors(batch.body), batch.size, vectors);
  };
  Outcome outcome;
  outcome.stitched =
      co_await send_in_batches(mapping.route, provider, call, member(call, "input"), context, read);
  if (const Json& tokens = outcome.stitched.figures.input_tokens; !tokens.is_null()) {
    outcome.usage = {{"input_tokens", tokens}};
  }
  const std::size_t dimensions = vectors.front().size();
  outcome.response_fields = {{"vectors", vectors}, {"dimensions", dimensions}};
  outcome.event_fields = {
      {"input_count", vectors.size()}, {"dimensions", dimensions}, {"output_vectors", vectors}};
  co_return outcome;
}

}  // namespace

reference::Task<Json> embed(const Json& provider, const Json& call,
                            const reference::Context& context) {
  const EmbeddingMapping mapping = embedding_mapping(text_member(provider, "vendor"));
  Operation operation{.name = "Embedding",
                      .route = mapping.route,
                      .provider = provider,
                      .call = call,
                      .request_fields = {{"input_strings", member(call, "input")}}};
  co_return co_await run_and_report(std::move(operation),
                                    fetch_vectors(mapping, provider, call, context), context);
}

}  // namespace conform::retrieval
