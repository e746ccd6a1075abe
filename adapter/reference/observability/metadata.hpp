#pragma once

#include <string_view>

#include "adapter/reference/runtime/context.hpp"

namespace conform::observability {

/// The typed event that tells observers of new metadata, in its field `entries`.
inline constexpr std::string_view metadata_event_type = "MetadataAugmentationEvent";

/// Raises a `ValueError` for a reserved key, or a value that no span attribute can hold
/// (observability §3.4).
void validate_metadata(const Json& entries);

/// Validates entries, adds them to the scope and tells the observers. Outside an invocation it
/// adds nothing.
void set_invocation_metadata(const reference::Context& context, const Json& entries);

}  // namespace conform::observability
