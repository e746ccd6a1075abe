#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "adapter/protocol/json.hpp"

namespace conform::provider {

/// JSON text with the members of every object sorted, so that equal values give equal bytes.
std::string canonical_text(const Json& value);

/// A usage counter as reported: the value if it is a non-negative integer, else null.
Json reported_count(const Json& value);

/// An identifier as reported: the value if it is a non-empty string, else null.
Json reported_text(const Json& value);

/// The string, or the empty string for any other value.
std::string text_of(const Json& value);

/// Adds the caller's extras to a body, by the managed-field rule of llm-provider §6. A key that the
/// body lacks passes through. One of `additive_lists` is merged after the body's own strings,
/// unless it is malformed. Any other collision is `provider_invalid_request` unless the two agree.
void add_extras(Json& body, const Json& extras,
                std::initializer_list<std::string_view> additive_lists = {});

/// For a managed field that the body leaves out: takes `key` from the extras, and raises
/// `provider_invalid_request` if it was there with a value other than `managed`.
void absorb_extra(Json& extras, const std::string& key, const Json& managed);

}  // namespace conform::provider
