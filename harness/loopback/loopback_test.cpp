#include "harness/loopback/loopback.hpp"

#include <deque>
#include <format>
#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <zlib.h>

#include "harness/evidence/view.hpp"
#include "harness/loopback/http_request.hpp"
#include "harness/loopback/raw_client_test.hpp"

namespace conform {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::EndsWith;
using Catch::Matchers::StartsWith;

std::string sized_json(std::string_view body, std::string_view headers = "") {
  return std::format("{}Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{}", headers,
                     body.size(), body);
}

std::string answer_to(const std::string& url, std::string_view method, std::string_view path,
                      std::string_view rest) {
  const RawClient client(url);
  client.send(method, path, rest);
  return client.read_to_end();
}

std::string post(const Session& session, std::string_view path, std::string_view body) {
  return answer_to(session.url(), "POST", path, sized_json(body));
}

std::string deflated(const std::string& text) {
  std::string bytes(compressBound(text.size()), '\0');
  uLongf size = bytes.size();
  REQUIRE(compress2(reinterpret_cast<Bytef*>(bytes.data()), &size,
                    reinterpret_cast<const Bytef*>(text.data()), text.size(),
                    Z_BEST_SPEED) == Z_OK);
  return bytes.substr(0, size);
}

std::string span_batch(int id) {
  return std::format(
      R"({{"resourceSpans":[{{"scopeSpans":[{{"spans":[{{"spanId":"{:016x}",)"
      R"("startTimeUnixNano":"1700000000000000001","endTimeUnixNano":"1700000000002000003",)"
      R"("attributes":[{{"key":"heat","value":{{"doubleValue":1}}}}],"links":[{{}}],)"
      R"("events":[{{"name":"e","timeUnixNano":"1700000000001000000"}}]}}]}}]}}]}})",
      id);
}

constexpr std::string_view traces_path = "/otlp/private/v1/traces";
constexpr std::string_view log_batch =
    R"({"resourceLogs":[{"scopeLogs":[{"logRecords":[{"severityNumber":14,"body":{"stringValue":"hot"}}]}]}]})";

Json requests_of(Session& session) {
  const Json reply = parse_json(R"({"results":[{}]})");
  return evidence_view(assemble_evidence(reply, session.finish()))
      .at("actions")
      .at(0)
      .at("requests");
}

TEST_CASE("telemetry belongs to its action and counts once") {
  Loopback loopback;
  Session session(loopback, {{.name = "llm", .replies = {{.body = Json{{"n", 1}}}}}});
  post(session, traces_path, span_batch(1));
  post(session, "/providers/llm/chat", R"({"a":1,"a":2})");
  answer_to(session.url(), "POST", "/next-action", "\r\n");
  post(session, traces_path, span_batch(1));
  post(session, traces_path, span_batch(2));
  post(session, "/otlp/global/v1/traces", span_batch(3));
  post(session, "/langfuse/api/public/otel/v1/traces", span_batch(4));
  post(session, "/otlp/private/v1/logs", log_batch);
  post(session, "/otlp/private/v1/logs", log_batch);

  const Json reply = parse_json(R"({"results":[{},{}],"spans_ended":{"private":2,"global":1}})");
  const Evidence evidence = assemble_evidence(reply, session.finish());
  CAPTURE(evidence.errors);
  CHECK(evidence.errors.empty());
  const Json view = evidence_view(evidence);
  const Json& second = view.at("actions").at(1);
  REQUIRE(second.at("spans").size() == 1);
  CHECK(second.at("spans").at(0).at("id") == "0000000000000002");
  CHECK(second.at("spans").at(0).at("end") == 2.000002);
  CHECK(second.at("observations").size() == 1);
  REQUIRE(second.at("logs").size() == 1);
  CHECK(second.at("logs").at(0).at("level") == "WARN");
}

TEST_CASE("a lost span or an unmarked action is an error, not a difference") {
  Loopback loopback;
  Session session(loopback, {});
  post(session, traces_path, span_batch(1));
  const Capture capture = session.finish();
  const auto first_error = [&](std::string_view reply) {
    return assemble_evidence(parse_json(reply), capture).errors.at(0);
  };
  CHECK_THAT(first_error(R"({"results":[{}],"spans_ended":{"private":2}})"),
             ContainsSubstring("`spans_ended` is 2"));
  CHECK_THAT(first_error(R"({"results":[{}]})"), ContainsSubstring("`spans_ended` is missing"));
  CHECK_THAT(first_error(R"({"results":[{},{}],"spans_ended":{"private":1}})"),
             ContainsSubstring("/next-action 0 times"));
}

TEST_CASE("late telemetry reaches no other case") {
  Loopback loopback;
  const std::string ended = Session(loopback, {}).url();
  Session next(loopback, {});
  CHECK_THAT(answer_to(ended, "POST", traces_path, sized_json(span_batch(1))),
             StartsWith("HTTP/1.1 410"));
  CHECK(next.finish().actions.at(0).spans.empty());
  CHECK_THAT(post(next, traces_path, span_batch(1)), StartsWith("HTTP/1.1 410"));
}

TEST_CASE("chunked and compressed bodies are read, and one past a limit names it") {
  Loopback loopback;
  Session session(loopback, {});
  const std::string small = deflated(span_batch(1));
  const std::string chunked = std::format(
      "Content-Type: application/json\r\nContent-Encoding: deflate\r\nTransfer-Encoding: "
      "chunked\r\n\r\n"
      "5\r\n{}\r\n{:x}\r\n{}\r\n0\r\n\r\n",
      small.substr(0, 5), small.size() - 5, small.substr(5));
  CHECK_THAT(answer_to(session.url(), "POST", traces_path, chunked), StartsWith("HTTP/1.1 200"));

  const std::string large(max_body_bytes + 1, ' ');
  CHECK_THAT(post(session, traces_path, large), StartsWith("HTTP/1.1 413"));
  CHECK_THAT(answer_to(session.url(), "POST", traces_path,
                       sized_json(deflated(large), "Content-Encoding: deflate\r\n")),
             StartsWith("HTTP/1.1 413"));
  CHECK_THAT(post(session, "/v1/traces", "{}"), StartsWith("HTTP/1.1 404"));

  const Capture capture = session.finish();
  CHECK(capture.actions.at(0).spans.size() == 1);
  REQUIRE(capture.errors.size() == 3);
  CHECK_THAT(capture.errors[0], EndsWith("is past the limit of 67108864 bytes"));
  CHECK_THAT(capture.errors[1], EndsWith("inflates past the limit of 67108864 bytes"));
}

TEST_CASE("idle connections hold up neither a hundred busy ones nor the server's end") {
  std::deque<RawClient> idle;
  std::deque<RawClient> busy;
  Loopback loopback;
  Session session(loopback, {});
  for (int id = 1; id <= 100; ++id) {
    idle.emplace_back(session.url());
    busy.emplace_back(session.url()).send("POST", traces_path, sized_json(span_batch(id)));
  }
  for (const RawClient& client : busy) {
    CHECK_THAT(client.read_to_end(), StartsWith("HTTP/1.1 200"));
  }
  CHECK(session.finish().actions.at(0).spans.size() == 100);
}

TEST_CASE("a request gets the first reply that matches it, and one without a reply is recorded") {
  Loopback loopback;
  Session session(
      loopback,
      {{.name = "llm",
        .base_url = "https://vendor.invalid",
        .replies = {{.when = {.method = "GET", .path_suffix = "/models"}, .reusable = true},
                    {.when = {.mentions = {"owl"}}, .body = "for the owl"},
                    {.when = {.members = {{"n", 2}}}, .body = "for two"},
                    {.status = 429, .headers = {{"Retry-After", "3"}}}}}});
  CHECK_THAT(post(session, "/providers/llm/chat", R"({"n":1})"),
             ContainsSubstring("Retry-After: 3"));
  CHECK_THAT(post(session, "/providers/llm/chat", R"({"n":2.0})"), EndsWith(R"("for two")"));
  CHECK_THAT(post(session, "/providers/llm/chat", R"({"m":[{"text":"an owl"}]})"),
             EndsWith(R"("for the owl")"));
  answer_to(session.url(), "GET", "/providers/llm/models", "\r\n");
  answer_to(session.url(), "GET", "/providers/llm/models?page=2", "X-Key: a\r\nx-key: b\r\n\r\n");
  CHECK_THAT(post(session, "/providers/llm/chat", R"({"n":{"x":1,"y":{"x":1},"y":2}})"),
             StartsWith("HTTP/1.1 400"));

  const Json requests = requests_of(session);
  CHECK(requests.at(0).at("reply_index") == 3);
  CHECK(requests.at(0).at("repeated_member").is_null());
  CHECK(requests.at(4).at("url") == "https://vendor.invalid/models?page=2");
  CHECK(requests.at(4).at("headers").at("x-key").size() == 2);
  CHECK(requests.at(5).at("repeated_member") == "y");
  CHECK(unscripted_requests({{"actions", Json::array({{{"requests", requests}}})}}) ==
        std::vector<std::string>{"the mock `llm` has no reply for the request POST /chat"});
}

TEST_CASE("a mock streams, echoes, breaks off and drops connections") {
  const std::vector<StreamEvent> events = {{"delta", {{"tool", "<name>"}}}, {"", "[DONE]"}};
  Loopback loopback;
  Session session(loopback, {{.name = "llm",
                              .replies = {{.stream = events},
                                          {.stream = events, .fault = Fault::cut_short},
                                          {.fault = Fault::drop_connection}},
                              .echoes = {{"<name>", {"/missing", "/choice/name"}}}}});
  const std::string whole = post(session, "/providers/llm/chat", R"({"choice":{"name":"lookup"}})");
  CHECK_THAT(whole, ContainsSubstring("event: delta\ndata: {\"tool\":\"lookup\"}\n\n"));
  CHECK_THAT(whole, EndsWith("data: [DONE]\n\n\r\n0\r\n\r\n"));
  CHECK_THAT(post(session, "/providers/llm/chat", "{}"), EndsWith("data: [DONE]\n\n\r\n"));
  CHECK(post(session, "/providers/llm/chat", "{}").empty());
  CHECK(requests_of(session).at(2).at("response").at("status") == 0);
}

}  // namespace
}  // namespace conform
