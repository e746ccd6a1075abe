#pragma once

#include "harness/mock/api.hpp"
#include "harness/mock/exchange.hpp"
#include "harness/mock/response.hpp"

namespace conform {

/// The call, as read back from what the exchange sends. Its times are left for the server.
ModelCall witnessed(const Api& api, Prompt prompt, const Exchange& exchange,
                    const HttpResponse& response);

}  // namespace conform
