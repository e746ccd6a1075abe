#pragma once

#include <string>

#include "adapter/reference/llm/client.hpp"
#include "adapter/reference/provider/call.hpp"

namespace conform::llm {

/// Dispatches the typed events of one `complete()` call (graph-engine §6).
class CallEvents {
 public:
  CallEvents(const reference::Context& context, Json identity);

  void token(const Delta& delta);
  /// Reports an attempt as an `LlmCompletionEvent` or `LlmFailedEvent`. It is internal, for spans
  /// and metrics alone, unless it is the call's `last`. Its detail has the attempt's own
  /// `latency_ms`, `call_attempt_index` and `retry_reason`.
  void attempted(const Attempt& attempt, int index, const std::string& retry_reason,
                 bool last) const;

 private:
  const reference::Context& context_;
  provider::Call call_;
  Json identity_;
  int tokens_ = 0;
};

}  // namespace conform::llm
