#include <catch2/catch_test_macros.hpp>

#include "harness/telemetry/readers.hpp"

namespace conform {
namespace {

TEST_CASE("Jaeger's CHILD_OF gives the parent, and its other references are links") {
  const Telemetry read = read_telemetry(R"({"traceID": "a", "processes": {"p": {}}, "spans": [
    {"traceID": "a", "spanID": "3", "operationName": "ask", "processID": "p",
     "startTime": 5, "duration": 2, "tags": [{"key": "error", "type": "bool", "value": true}],
     "references": [{"refType": "FOLLOWS_FROM", "traceID": "a", "spanID": "1"},
                    {"refType": "CHILD_OF", "traceID": "b", "spanID": "4"},
                    {"refType": "CHILD_OF", "traceID": "a", "spanID": "2"}]}]})");
  REQUIRE(read.spans.size() == 1);
  const Span& span = read.spans[0];
  CHECK(span.parent == "0000000000000002");
  CHECK(span.links.size() == 2);
  CHECK(span.status == SpanStatus::error);
  CHECK(span.end == 7000);
}

TEST_CASE("Zipkin's token counts get their type back, and other tags stay text") {
  const Telemetry read = read_telemetry(R"([{"traceId": "a", "id": "1", "name": "chat",
    "timestamp": 5, "duration": 2, "localEndpoint": {"serviceName": "shop"},
    "tags": {"gen_ai.usage.input_tokens": "12", "order": "12", "error": "refused"}}])");
  REQUIRE(read.spans.size() == 1);
  CHECK(read.spans[0].attributes == Json{{"gen_ai.usage.input_tokens", 12}, {"order", "12"}});
  CHECK(read.spans[0].status == SpanStatus::error);
  CHECK(read.spans[0].status_description == "refused");
}

TEST_CASE("a Zipkin server that shares its client's id goes between it and its own children") {
  const Telemetry read = read_telemetry(R"([
    {"traceId": "a", "id": "1", "kind": "CLIENT", "localEndpoint": {"serviceName": "shop"}},
    {"traceId": "a", "id": "1", "shared": true, "localEndpoint": {"serviceName": "bank"}},
    {"traceId": "a", "id": "2", "parentId": "1", "localEndpoint": {"serviceName": "bank"}},
    {"traceId": "a", "id": "3", "parentId": "1", "localEndpoint": {"serviceName": "shop"}}])");
  const std::vector<Span>& spans = read.spans;
  REQUIRE(spans.size() == 4);
  CHECK(spans[1].id != spans[0].id);
  CHECK(spans[1].parent == spans[0].id);
  CHECK(spans[2].parent == spans[1].id);
  CHECK(spans[3].parent == spans[0].id);
}

}  // namespace
}  // namespace conform
