#pragma once

#include <cstddef>
#include <functional>

#include "adapter/reference/retrieval/mapping.hpp"
#include "adapter/reference/runtime/context.hpp"

namespace conform::retrieval {

/// One request of a call, as it was answered.
struct Batch {
  const Json& body;
  /// Where its items start in the call's list, and how many it has.
  std::size_t first;
  std::size_t size;
};

/// What a call's requests have in common.
struct Stitched {
  /// The model and the id are those of the first request. A count is the sum over all of them, or
  /// null unless each reported a sound one.
  Figures figures;
  /// The one body, or the list of them.
  Json raw;
};

/// Sends `items` in consecutive chunks within the provider's cap (retrieval-provider §8), one after
/// another, and gives each answer to `read`. The first failure ends the call.
reference::Task<Stitched> send_in_batches(const Route& route, const Json& provider,
                                          const Json& call, const Json& items,
                                          const reference::Context& context,
                                          std::function<void(const Batch&)> read);

}  // namespace conform::retrieval
