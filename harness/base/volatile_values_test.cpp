#include "harness/base/volatile_values.hpp"

#include <chrono>
#include <format>

#include <catch2/catch_test_macros.hpp>

namespace conform {
namespace {

/// Each volatile part with its unit, as in "12ms 0.5s ".
std::string volatile_parts(const std::string& text, std::string_view lead = {}) {
  std::string parts;
  for (const VolatileValue& value : volatile_values(text, lead)) {
    parts += std::format("{}{} ", value.text, value.unit);
  }
  return parts;
}

TEST_CASE("a number is not volatile for its digits") {
  for (const char* text : {"0.3333333333", "2147483647", "4111111111111111", "9.5e-05",
                           "0.0012062790001436", R"({"timeout_ms":12.5,"max_duration":3})",
                           R"({"duration":{"count":3}})", "version 1.25 of 2027"}) {
    CHECK(volatile_parts(text, "final_state/v:").empty());
  }
}

TEST_CASE("a duration is known by its name, which gives its unit") {
  CHECK(volatile_parts("12", "only/duration_ms/max:") == "12ms ");
  CHECK(volatile_parts(R"({"latencyMs":3.5,"n":0.123456789})") == "3.5ms ");
  CHECK(volatile_parts(R"({"durations":[0.5,1e-05],"n":2})") == "0.5s 1e-05s ");
  CHECK(volatile_parts("took 12ms, done in 0.03 s, in 2 calls") == "12ms 0.03s ");
  CHECK(volatile_parts(R"({"instrument":"a.duration","value":0.25})") == "0.25s ");
  CHECK(volatile_parts(R"({"value":0.25,"instrument":"a.duration"})") == "0.25s ");
  CHECK(volatile_parts(R"([{"instrument":"a.duration"},{"instrument":"b","value":2}])").empty());
}

TEST_CASE("a time is volatile if a clock gave it") {
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  const std::string count = std::to_string(now.time_since_epoch().count());
  CHECK(volatile_parts(count) == count + "ms ");
  CHECK(volatile_parts(std::format("{:%F}", now)) == std::format("{:%F} ", now));
  CHECK(volatile_parts("2020-03-01T10:00:07.5Z") == "2020-03-01 10:00:07.5 ");
  CHECK(volatile_parts("2020-03-01T10:30:00Z, 2020-03-01, 1970-01-01T00:00:01Z").empty());
}

TEST_CASE("an id is known by its form, unless it is blank or named as a hash") {
  CHECK(volatile_parts("run_00f067aa0ba902b7") == "00f067aa0ba902b7 ");
  CHECK(volatile_parts(R"({"span_id":"1234567890123456"})") == "1234567890123456 ");
  CHECK(volatile_parts(R"({"span_id":"0000000000000000"})").empty());
  CHECK(volatile_parts("00f067aa0ba902b7", "attributes/template_hash:\"").empty());
}

TEST_CASE("masking hides ids and leaves numbers whole") {
  CHECK(without_ids(R"(["00f067aa0ba902b7","1234567890123456"] http://127.0.0.1:81/)") ==
        R"(["<id>","<id>"] http://<loopback>/)");
  for (const char* text : {"0.0012062790001436", "1.234567890123456e-05", "1234567890123456",
                           R"({"n":1234567890123456})"}) {
    CHECK(without_ids(text) == text);
  }
}

TEST_CASE("only a UUID of version 4 in lower case is a random one") {
  CHECK(is_random_uuid("550e8400-e29b-41d4-a716-446655440000"));
  CHECK_FALSE(is_random_uuid("550E8400-E29B-41D4-A716-446655440000"));
  CHECK_FALSE(is_random_uuid("550e8400-e29b-71d4-a716-446655440000"));
  CHECK_FALSE(is_random_uuid("550e8400-e29b-41d4-c716-446655440000"));
}

}  // namespace
}  // namespace conform
