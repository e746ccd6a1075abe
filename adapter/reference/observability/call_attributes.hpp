#pragma once

#include <string_view>

#include "adapter/reference/observability/call.hpp"
#include "adapter/reference/observability/payload.hpp"

namespace conform::observability {

/// What an observer's options say about the spans of calls (observability §5.5.4).
struct CallSpanOptions {
  /// Reads an observer's section of the plan. Raises as `PayloadCap` does.
  explicit CallSpanOptions(const Json& observer);

  bool llm_spans;
  bool payload;
  bool genai_semconv;
  PayloadCap cap;
};

std::string_view span_name_of(Call::Kind kind);

/// The attributes that observability §5.5 gives a call's span. Those that do not apply are null.
Json call_attributes(const Call& call, const CallSpanOptions& options);

/// The identity of the call's active prompt, and its token budget.
Json prompt_attributes(const Call& call);

}  // namespace conform::observability
