#pragma once

#include <cstddef>
#include <limits>
#include <string_view>
#include <vector>

#include "adapter/protocol/json.hpp"

/// The wire mappings of retrieval-provider §8. A mapping builds and reads one request; chunking and
/// the invariants of a response are the same for all, and live in `embed` and `rerank`.
namespace conform::retrieval {

/// The cap of a provider that batches on its own side.
inline constexpr std::size_t uncapped = std::numeric_limits<std::size_t>::max();

/// TEI's default `max-client-batch-size`.
inline constexpr std::size_t tei_batch_size = 32;

/// What a provider says about a request, as it said it; null where it said nothing.
struct Figures {
  Json model;
  Json response_id;
  Json input_tokens;
  Json search_units;
};

struct Route {
  /// The events' `provider`.
  std::string_view system;
  std::string_view path;
  /// The most inputs or documents in one request.
  std::size_t cap = uncapped;
  /// The body for one chunk of a call, from the plan's provider and the call's arguments. Raises
  /// `provider_invalid_request`.
  Json (*request)(const Json& provider, const Json& call, const Json& chunk) = nullptr;
  Figures (*figures)(const Json& body) = nullptr;
};

using Vector = std::vector<double>;

struct EmbeddingMapping {
  Route route;
  /// In input order. Raises `provider_invalid_response`.
  std::vector<Vector> (*vectors)(const Json& body) = nullptr;
};

struct RerankMapping {
  Route route;
  /// The body's member that lists the results; empty if the body is that list.
  std::string_view results;
  std::string_view score;
  /// Empty if documents are never echoed.
  std::string_view echo;
  /// Whether the provider is told `top_k`, and so must keep to it.
  bool sends_top_k = true;
};

/// Each throws `PlanError` for a vendor that has no such mapping.
EmbeddingMapping embedding_mapping(std::string_view vendor);
RerankMapping rerank_mapping(std::string_view vendor);

/// A field of a call's `config`; null if it is not set.
const Json& setting(const Json& call, std::string_view name);

/// Sets a member of a body unless the value is null.
void set_if_given(Json& body, const char* name, const Json& value);

/// The position that an entry of a response names, which is then marked as taken. Raises
/// `provider_invalid_response` if it is no position of `taken`, or was named before.
std::size_t claim_index(const Json& index, std::vector<bool>& taken);

/// Where each vendor puts its figures, on both of its endpoints. TEI reports none.
Figures tei_figures(const Json& body);
Figures jina_figures(const Json& body);
Figures cohere_figures(const Json& body);

}  // namespace conform::retrieval
