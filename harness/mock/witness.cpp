#include "harness/mock/witness.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace conform {

ModelCall witnessed(const Api& api, Prompt prompt, const Exchange& exchange,
                    const HttpResponse& response) {
  ModelCall call{.api = api.name,
                 .operation = api.operation,
                 .streamed = prompt.streamed,
                 .requested_model = std::move(prompt.model),
                 .request_text = std::move(prompt.text)};
  if (exchange.response_status >= 400) {
    call.outcome = CallOutcome::http_error;
    return call;
  }
  const Json& sent = exchange.response_body;
  bool has_answer = false;
  for (const Json& document :
       sent.is_array() ? std::span(sent.get_ref<const Json::array_t&>()) : std::span(&sent, 1)) {
    has_answer = api.read_reply(document, call) || has_answer;
    if (sent.is_array() &&
        (!member(document, "error").is_null() || member(document, "type") == "error")) {
      call.outcome = CallOutcome::stream_error;
    }
  }
  if (call.outcome == CallOutcome::answered) {
    call.outcome = response.fault != Fault::none ? CallOutcome::broken
                   : has_answer                  ? CallOutcome::answered
                                                 : CallOutcome::malformed;
  }
  return call;
}

}  // namespace conform
