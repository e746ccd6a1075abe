#include "harness/telemetry/otlp/otlp.hpp"

#include <format>
#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <rapidcheck.h>

#include "harness/telemetry/readers.hpp"

namespace conform {
namespace {

using Catch::Matchers::ContainsSubstring;
using namespace std::string_literals;

std::string document_of(std::string_view span_members) {
  return std::format(R"({{"resourceSpans":[{{"scopeSpans":[{{"spans":[{{{}}}]}}]}}]}})",
                     span_members);
}

Json only_span(const Telemetry& telemetry) {
  REQUIRE(telemetry.spans.size() == 1);
  return span_view(telemetry.spans.front(), 0);
}

Json attribute_read_from(std::string_view value) {
  const std::string members = std::format(R"("attributes":[{{"key":"k","value":{}}}])", value);
  return only_span(decode_otlp_json(document_of(members))).at("attributes").at("k");
}

/// A length-delimited protobuf field of fewer than 128 bytes, with a number below 16.
std::string delimited(int number, const std::string& bytes) {
  REQUIRE(bytes.size() < 128);
  return std::string{static_cast<char>((number * 8) + 2), static_cast<char>(bytes.size())} + bytes;
}

std::string request_of(const std::string& span_fields) {
  return delimited(1, delimited(2, delimited(2, span_fields)));
}

std::string protobuf_attribute(const std::string& key, const std::string& value) {
  return delimited(9, delimited(1, key) + delimited(2, value));
}

constexpr std::string_view standard_document = R"({"resourceSpans":[{
  "resource":{"attributes":[{"key":"service.name","value":{"stringValue":"shop"}}]},
  "scopeSpans":[{"scope":{"name":"lib"},"spans":[{
    "traceId":"000102030405060708090a0b0c0d0e0f","spanId":"0a0b0c0d0e0f1011","name":"ask","kind":3,
    "startTimeUnixNano":"1000000","endTimeUnixNano":"3500000","status":{"code":2}}]}]}]})";

TEST_CASE("OTLP/JSON reads as the same span however a writer spells it") {
  const Json standard = only_span(decode_otlp_json(standard_document));
  CHECK(standard.at("id") == "0a0b0c0d0e0f1011");
  CHECK(standard.at("parent").is_null());
  CHECK(standard.at("kind") == "CLIENT");
  CHECK(standard.at("status") == "ERROR");
  CHECK(standard.at("duration_ms") == 2.5);
  CHECK(standard.at("resource").at("service.name") == "shop");

  const std::string variant = GENERATE(
      "\xEF\xBB\xBF\r\n\r\n"s + std::string(standard_document) + "\r\n\r\n{}\r\n",
      std::format("[{}]", standard_document),
      // A bare ResourceSpans.
      std::string(
          standard_document.substr(standard_document.find('[') + 1,
                                   standard_document.size() - standard_document.find('[') - 3)),
      // Protobuf's own mapping, with the resource after the spans.
      R"({"resource_spans":[{"scope_spans":[{"spans":[{"trace_id":"AAECAwQFBgcICQoLDA0ODw==",
        "span_id":"CgsMDQ4PEBE=","parent_span_id":"","name":"ask","kind":"SPAN_KIND_CLIENT",
        "start_time_unix_nano":1000000,"end_time_unix_nano":3.5e6,"events":[],"links":null,
        "status":{"code":"STATUS_CODE_ERROR"}}],"scope":{"name":"lib"}}],
        "resource":{"attributes":[{"key":"service.name","value":{"string_value":"shop"}}]}}]})"s,
      R"({"batches":[{"resource":{"attributes":[{"value":{"stringValue":"shop"},"key":"service.name"}]},
        "instrumentationLibrarySpans":[{"instrumentationLibrary":{"name":"lib"},"spans":[{
        "traceId":"000102030405060708090A0B0C0D0E0F","spanId":"0A0B0C0D0E0F1011","name":"ask",
        "parentSpanId":"0000000000000000","kind":3,"future":{"spans":[{"name":[1]}]},
        "startTimeUnixNano":"1000000","endTimeUnixNano":"3500000","status":{"code":2}}]}]}]})"s);
  CHECK(only_span(decode_otlp_json(variant)) == standard);
}

TEST_CASE("JSON Lines give the spans of every line in order") {
  const Telemetry read =
      decode_otlp_json(document_of(R"("name":"a")") + "\n" + document_of(R"("name":"b")"));
  REQUIRE(read.spans.size() == 2);
  CHECK(read.spans[1].name == "b");
}

TEST_CASE("attribute values keep their types, even those that JSON lacks") {
  const auto [written, read] = GENERATE(table<std::string, std::string>({
      {R"({"intValue":"-7"})", "-7"},
      {R"({"intValue":9007199254740993})", "9007199254740993"},
      {R"({"doubleValue":1})", "1.0"},
      {R"({"stringValue":"1"})", R"("1")"},
      {R"({"boolValue":false})", "false"},
      {R"({"doubleValue":"NaN"})", R"({"$double":"NaN"})"},
      {R"({"doubleValue":null})", R"({"$double":"NaN"})"},
      {R"({"doubleValue":"-Infinity"})", R"({"$double":"-Infinity"})"},
      {R"({"bytesValue":"/wA="})", R"({"$bytes":"/wA="})"},
      {R"({"arrayValue":{}})", "[]"},
      {R"({"arrayValue":{"values":[{"intValue":1},{},{"arrayValue":{}}]}})", "[1,null,[]]"},
      {R"({"kvlistValue":{"values":[{"key":"a","value":{"boolValue":true}}]}})", R"({"a":true})"},
      {"{\"stringValue\":\"a\xFF\\ud83d \\ud83d\\ude00 \\\\ud83d\"}",
       "\"a\uFFFD\uFFFD \U0001F600 \\\\ud83d\""},
  }));
  CHECK(attribute_read_from(written).dump() == read);
}

TEST_CASE("a document in another shape is refused by name, never read as empty") {
  const auto [text, reason] = GENERATE(table<std::string, std::string>({
      {R"({"context":{},"start_time":"","resource":{"attributes":{}}})",
       "Python's console exporter"},
      {R"([{"traceId":"1","localEndpoint":{}}])", "Zipkin"},
      {R"({"trace":{},"observations":[]})", "Langfuse"},
      {R"({"spans":[{"name":"a"}]})", "a list of spans in a format of its own"},
      {R"({"items":[]})", "found the field `items` where OTLP has `resourceSpans`"},
      {R"({"resourceSpans":[{"resource":{},"spans":[]}]})", "where OTLP has `scopeSpans`"},
      {R"({"resourceSpans":{}})", "`resourceSpans` holds an object"},
      {document_of(R"("attributes":{"k":1})"), "`attributes` holds an object"},
      {document_of(R"("attributes":[{"key":"k","value":{"StringValue":"v"}}])"), "`StringValue`"},
      {document_of(R"("attributes":[{"name":"k"}])"), "the field `name`"},
      {document_of(R"("spanId":"0a0b")"), "`spanId` has 2 bytes"},
      {document_of(R"("status":{"code":7})"), "`code` is 7"},
      {"{}\n{\"resourceSpans\":[", "line 2"},
      {"{}\n7", "a single value"},
      {"{}\0{}"s, "line 1"},
  }));
  CHECK_THROWS_WITH(decode_otlp_json(text), ContainsSubstring(reason));
}

TEST_CASE("the last value of a repeated key stays, among few attributes or many") {
  const int count = GENERATE(3, 300);
  std::string listed;
  for (int key = 0; key < count; ++key) {
    listed += std::format(R"({{"key":"{}","value":{{"intValue":0}}}},)", key);
  }
  listed += R"({"key":"1","value":{"intValue":7}})";
  const Json span = only_span(decode_otlp_json(document_of(R"("attributes":[)" + listed + "]")));
  CHECK(std::ssize(span.at("attributes")) == count);
  CHECK(span.at("attributes").at("1") == 7);
}

TEST_CASE("values nested past the limit are refused") {
  std::string value = "{}";
  for (int depth = 0; depth < 150; ++depth) {
    value = std::format(R"({{"arrayValue":{{"values":[{}]}}}})", value);
  }
  CHECK_THROWS_WITH(attribute_read_from(value), ContainsSubstring("past the limit of 200"));
}

TEST_CASE("a protobuf batch survives bytes that are not UTF-8, and NaN") {
  const Json span = only_span(decode_otlp_protobuf(
      request_of(delimited(2, "\1\2\3\4\5\6\7\xFF") + delimited(5, "a\xC0\xAF") + "\x30\x02" +
                 protobuf_attribute("nan", "\x21\0\0\0\0\0\0\xF8\x7F"s) +
                 protobuf_attribute("minus", "\x18\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01")),
      Signal::traces));
  CHECK(span.at("id") == "01020304050607ff");
  CHECK(span.at("name") == "a\uFFFD\uFFFD");
  CHECK(span.at("kind") == "SERVER");
  CHECK(span.at("attributes").dump() == R"({"nan":{"$double":"NaN"},"minus":-1})");
}

TEST_CASE("protobuf that is cut short, or is another message, is refused") {
  const std::string whole = request_of(delimited(1, std::string(16, 't')));
  CHECK_THROWS_WITH(decode_otlp_protobuf(whole.substr(0, whole.size() - 1), Signal::traces),
                    ContainsSubstring("ends in the middle"));
  CHECK_THROWS_AS(decode_otlp_protobuf(whole, Signal::logs), DecodeError);
  CHECK_THROWS_AS(decode_otlp_protobuf(delimited(7, "other"), Signal::traces), DecodeError);
}

TEST_CASE("a refusal in protobuf is a Status with the message") {
  CHECK(protobuf_status("no") == "\x08\x03" + delimited(2, "no"));
  CHECK(protobuf_status(std::string(300, 'x')).starts_with("\x08\x03\x12\xAC\x02x"));
}

TEST_CASE("a metric is passed over even if its name is as long as a trace id") {
  const Telemetry read =
      decode_otlp_protobuf(request_of(delimited(1, "queue.wait.total") + delimited(5, "")));
  CHECK(read.spans.empty());
  CHECK(read.passed_over.size() == 1);
}

TEST_CASE("a damaged batch is either read or refused") {
  const std::string protobuf =
      request_of(delimited(5, "ask") + delimited(11, delimited(2, "event")) +
                 protobuf_attribute("k", delimited(5, delimited(1, "\x10\x01"))));
  const auto is_read_or_refused = [&](bool json,
                                      const std::vector<std::pair<std::size_t, char>>& damage) {
    std::string bytes = json ? std::string(standard_document) : protobuf;
    for (std::size_t done = 0; done < damage.size() % 4; ++done) {
      bytes[damage[done].first % bytes.size()] = damage[done].second;
    }
    try {
      for (const Span& span :
           (json ? decode_otlp_json(bytes) : decode_otlp_protobuf(bytes, Signal::traces)).spans) {
        RC_ASSERT(!span_view(span, 0).dump().empty());
      }
    } catch (const DecodeError& error) {
      RC_ASSERT(std::string_view(error.what()).starts_with("not OTLP"));
    }
  };
  CHECK(rc::check(is_read_or_refused));
}

TEST_CASE("a repeated span counts once, but two spans with one id both stay") {
  const std::string first = document_of(R"("spanId":"0000000000000001","name":"a")");
  const std::string clash = document_of(R"("spanId":"0000000000000001","name":"b")");
  std::vector<Span> spans = decode_otlp_json(first + clash + first).spans;
  drop_repeated_spans(spans);
  REQUIRE(spans.size() == 2);
  CHECK(spans[0].name + spans[1].name == "ab");
}

}  // namespace
}  // namespace conform
