#pragma once

#include <optional>

#include "harness/mock/script.hpp"

namespace conform {

/// The reply to a request that calls no model, such as for a list of models or a count of tokens.
/// None if the mock does not know the endpoint.
std::optional<MockReply> side_reply(const Exchange& request);

}  // namespace conform
