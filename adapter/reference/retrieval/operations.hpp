#pragma once

#include "adapter/reference/retrieval/mapping.hpp"
#include "adapter/reference/runtime/context.hpp"

/// `embed()` and `rerank()`. Each takes the plan's provider and the call's arguments, dispatches
/// its one typed event, and returns the response as a record or raises a provider error.
namespace conform::retrieval {

/// `call` is `{input, config?}`.
reference::Task<Json> embed(const Json& provider, const Json& call,
                            const reference::Context& context);

/// `call` is `{query, documents, top_k?, config?}`.
reference::Task<Json> rerank(const Json& provider, const Json& call,
                             const reference::Context& context);

}  // namespace conform::retrieval
