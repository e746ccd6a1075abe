#include "adapter/reference/retrieval/batches.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "adapter/reference/provider/call.hpp"
#include "adapter/reference/provider/errors.hpp"
#include "adapter/reference/provider/wire_json.hpp"

namespace conform::retrieval {
namespace {

/// Every request of the call, so that one which is invalid stops it before any is sent.
std::vector<provider::HttpRequest> chunk_requests(const Route& route, const Json& provider,
                                                  const Json& call, const Json& items,
                                                  std::size_t cap,
                                                  const reference::Context& context) {
  provider::HttpRequest request{.url = provider::url_of(provider, route.path, context)};
  if (provider.contains("api_key")) {
    request.headers.emplace_back("Authorization", "Bearer " + text_member(provider, "api_key"));
  }
  std::vector<provider::HttpRequest> requests;
  Json chunk = Json::array();
  for (const Json& item : items) {
    chunk.push_back(item);
    if (chunk.size() == cap || &item == &items.back()) {
      request.body = provider::canonical_text(route.request(provider, call, chunk));
      requests.push_back(request);
      chunk.clear();
    }
  }
  return requests;
}

Json sum_of_counts(const Json& bodies, const Route& route, Json Figures::* count) {
  std::uint64_t sum = 0;
  for (const Json& body : bodies) {
    const Json reported = provider::reported_count(route.figures(body).*count);
    if (reported.is_null()) {
      return nullptr;
    }
    sum += reported.get<std::uint64_t>();
  }
  return sum;
}

Stitched stitch(Json bodies, const Route& route) {
  const Figures first = route.figures(bodies.front());
  Figures figures{.model = provider::reported_text(first.model),
                  .response_id = provider::reported_text(first.response_id),
                  .input_tokens = sum_of_counts(bodies, route, &Figures::input_tokens),
                  .search_units = sum_of_counts(bodies, route, &Figures::search_units)};
  return {.figures = std::move(figures),
          .raw = std::move(bodies.size() == 1 ? bodies.front() : bodies)};
}

}  // namespace

reference::Task<Stitched> send_in_batches(const Route& route, const Json& provider,
                                          const Json& call, const Json& items,
                                          const reference::Context& context,
                                          std::function<void(const Batch&)> read) {
  const std::size_t cap = std::min(provider.value("chunk_size", route.cap), items.size());
  std::vector<provider::HttpRequest> requests =
      chunk_requests(route, provider, call, items, cap, context);
  Json bodies = Json::array();
  for (provider::HttpRequest& request : requests) {
    const provider::HttpReply reply = co_await provider::exchange(context, std::move(request));
    const std::size_t first = bodies.size() * cap;
    bodies.push_back(provider::json_body(reply));
    read({.body = bodies.back(), .first = first, .size = std::min(cap, items.size() - first)});
  }
  co_return stitch(std::move(bodies), route);
}

}  // namespace conform::retrieval
