#include "harness/evidence/call_pairing.hpp"

#include <algorithm>
#include <string>

#include <catch2/catch_test_macros.hpp>

namespace conform {
namespace {

/// Calls of two models that all overlap. Every seventh fails, and the spans arrive in reverse.
Traffic concurrent_calls(std::size_t count, bool with_ids, bool with_usage) {
  Traffic traffic;
  for (std::size_t index = 0; index < count; ++index) {
    const bool fails = index % 7 == 0;
    ModelCall call{.requested_model = index % 2 == 0 ? "small" : "large",
                   .outcome = fails ? CallOutcome::http_error : CallOutcome::answered,
                   .read_to_end = true,
                   .began = (100 + index * 31 % 50) * one_millisecond,
                   .ended = (200 + index * 17 % 90) * one_millisecond};
    Span span{.id = std::to_string(index),
              .status = fails ? SpanStatus::error : SpanStatus::unset,
              .attributes = {{"gen_ai.request.model", "gateway/" + call.requested_model}},
              .start = call.began - index % 5 * one_millisecond,
              .end = call.ended + index % 3 * one_millisecond};
    if (with_ids && !fails) {
      span.attributes["gen_ai.response.id"] = call.response_id = span.id.text();
    }
    if (with_usage && !fails) {
      call.usage.input = static_cast<std::int64_t>(index);
      span.attributes["gen_ai.usage.input_tokens"] = index;
    }
    traffic.requests.push_back({.call = call});
    traffic.spans.push_back(span);
  }
  std::ranges::reverse(traffic.spans);
  return traffic;
}

TEST_CASE("ten thousand concurrent calls each find a span that agrees with them") {
  for (const auto& [with_ids, with_usage] :
       {std::pair{true, false}, {false, true}, {false, false}}) {
    const Evidence evidence = evidence_of(concurrent_calls(10'000, with_ids, with_usage));
    const TraceTree tree = span_tree(evidence.actions);
    const CallPairing pairing = pair_calls(evidence.actions, tree);
    std::size_t right = 0;
    for (std::size_t index = 0; index < pairing.calls.size(); ++index) {
      const auto& [exchange, spans, retried] = pairing.calls[index];
      const ModelCall call = exchange->call.value_or(ModelCall());
      const bool is_known = (with_ids || with_usage) && !has_failed(call);
      right += static_cast<std::size_t>(spans.size() == 1 && !retried &&
                                        spans[0]->failed() == has_failed(call) &&
                                        spans[0]->meaning.model().ends_with(call.requested_model) &&
                                        (!is_known || spans[0]->id == std::to_string(index)));
    }
    CHECK(right == 10'000);
    CHECK(pairing.without_call.empty());
  }
}

}  // namespace
}  // namespace conform
