#include "harness/mock/provider.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

namespace conform {
namespace {

struct Paths {
  const char* plain;
  const char* streamed;
};

Exchange served(const Paths& paths, bool streams, MockReply reply, bool asks_for_usage = true) {
  const Json said = {{{"role", "user"}, {"content", "Weather?"}}};
  const Json request = {
      {"model", "small"},         {"stream", streams},
      {"messages", said},         {"contents", said},
      {"anthropic_version", "1"}, {"stream_options", {{"include_usage", asks_for_usage}}}};
  Exchange exchange{.method = "POST",
                    .path = streams ? paths.streamed : paths.plain,
                    .bytes = json_text(request)};
  ScriptedProvider({.replies = {std::move(reply)}}).answer(exchange);
  return exchange;
}

ModelCall call_of(const Exchange& exchange) {
  return exchange.call.value_or(ModelCall{.outcome = CallOutcome::malformed});
}

TEST_CASE("a call is recorded alike from a neutral reply and a wire body, plain or streamed") {
  const Paths paths = GENERATE(
      Paths{"/v1/chat/completions", "/openai/deployments/small/chat/completions?api-version=1"},
      Paths{"/v1/responses", "/v1/responses"}, Paths{"/v1/messages", "/v1/messages?beta=true"},
      Paths{"/v1beta/models/small:generateContent", "/v1beta/models/small:streamGenerateContent"},
      Paths{"/model/sm%61ll/converse", "/model/small/converse-stream"},
      Paths{"/model/small/invoke", "/model/small/invoke-with-response-stream"});
  const bool streams = GENERATE(false, true);
  CAPTURE(paths.plain, streams);
  NeutralReply neutral{
      .text = "Rain all day.",
      .tool_calls = {{.name = "look"}, {.name = "listen"}},
      .usage = {.input = 50, .output = 9, .cached = 30, .cache_written = 5, .reasoning = 4}};
  const Json body = served(paths, false, {.neutral = neutral}).response_body;
  for (const MockReply& reply : {MockReply{.neutral = neutral}, MockReply{.body = body}}) {
    const Exchange exchange = served(paths, streams, reply);
    const ModelCall call = call_of(exchange);
    CHECK(exchange.response_body.is_array() == streams);
    CHECK(call.outcome == CallOutcome::answered);
    CHECK(call.streamed == streams);
    CHECK(call.requested_model == "small");
    CHECK(call.request_text == "Weather?");
    CHECK(call.text == "Rain all day.");
    CHECK(call.tool_calls.size() == 2);
    CHECK_FALSE(call.finish_reason.empty());
    CHECK(call.usage.input == 50);
    CHECK(call.usage.output == 9);
    CHECK(call.usage.cached == 30);
  }

  neutral.error = {.mid_stream = true};
  const ModelCall failed = call_of(served(paths, streams, {.neutral = neutral}));
  CHECK(failed.outcome == (streams ? CallOutcome::stream_error : CallOutcome::http_error));
  CHECK(failed.finish_reason.empty());
  CHECK(call_of(served(paths, streams, {.fault = Fault::drop_connection})).outcome ==
        CallOutcome::broken);
  CHECK(call_of(served(paths, streams, {.body = Json{{"n", 1}}})).outcome ==
        CallOutcome::malformed);
}

TEST_CASE("a chat stream that did not ask for usage has none") {
  const ModelCall call =
      call_of(served({"", "/v1/chat/completions"}, true, {.neutral = NeutralReply()}, false));
  CHECK(call.outcome == CallOutcome::answered);
  CHECK_FALSE(call.usage.input.has_value());
}

}  // namespace
}  // namespace conform
