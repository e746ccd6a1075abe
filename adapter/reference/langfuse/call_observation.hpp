#pragma once

#include <string_view>

#include "adapter/reference/langfuse/privacy.hpp"
#include "adapter/reference/runtime/event.hpp"

namespace conform::reference {

/// `generation`, `embedding`, `retriever` or `tool` for the event that ends such a call, and
/// otherwise empty. Tokens and single attempts of a call are not rendered (observability §8.4.3).
std::string_view observation_type_for(const TypedEvent& event);

/// The fields of that observation, but for the metadata that every observation has (§8.4.3 to
/// §8.4.7).
Json call_observation(const TypedEvent& event, const LangfusePrivacy& privacy);

/// The object without its null members.
Json without_nulls(const Json& object);

}  // namespace conform::reference
