#pragma once

#include "adapter/reference/llm/client.hpp"

namespace conform::llm {

/// One `complete()` call, with its call-level retry (llm-provider §7.1) and its typed events.
/// `arguments` are those of a `complete` step, and `backoff` gives the wait before a retry.
reference::Task<Response> complete(const Client& client, const Json& arguments,
                                   const reference::Context& context,
                                   std::function<reference::Duration()> backoff);

}  // namespace conform::llm
