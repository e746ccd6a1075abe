#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "adapter/reference/observability/otel_sdk.hpp"

namespace conform::ensemble {

/// As 32 lower-case hex digits.
std::string trace_id_of(const observability::SpanContext& span);

/// The W3C `traceparent` header for a sampled span.
std::string traceparent_of(const observability::SpanContext& span);

/// Nothing unless the text is a header of version 00.
std::optional<observability::SpanContext> parse_traceparent(std::string_view header);

}  // namespace conform::ensemble
