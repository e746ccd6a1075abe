#include "harness/record/recorded_name.hpp"

#include <catch2/catch_test_macros.hpp>

#include "harness/base/regex.hpp"

namespace conform::record {
namespace {

bool recording_admits(const std::string& recorded, const std::string& next) {
  const std::string written = recorded_name(recorded);
  const auto pattern = compile_pattern_token(written);
  return pattern ? RE2::FullMatch(next, *pattern) : written == next;
}

TEST_CASE("a word with a number in it is no id") {
  for (const char* name : {"sha256sum", "base64decode", "oauth2token", "execute_tool ed25519"}) {
    CHECK(recorded_name(name) == name);
  }
}

TEST_CASE("what varies in a name keeps its form") {
  CHECK(recording_admits("job 3f9a1c2b", "job 12345678"));
  CHECK(recording_admits("job 12345678", "job 3f9a1c2b"));
  CHECK(recording_admits("worker12345", "worker7"));
  CHECK(recording_admits("call_x7Kq2mP9zL", "call_AbCdEfGh12"));
  for (const std::string& name : std::vector<std::string>{
           "3f9a1c2b", "12345", "x7Kq2mP9zL", "sk-planner", "a@b.org", "{\"a\": 1}", "?q=1",
           "key=1", "ghp_aaaabbbbccccdddd", std::string(120, 'z')}) {
    CAPTURE(name);
    CHECK(recording_admits(name, name));
    CHECK_FALSE(recording_admits(name, "dropDatabase"));
  }
}

TEST_CASE("the name of a tool, model or agent stays, but for a UUID in it") {
  CHECK(recorded_name("run iso8601 as 12345", {"iso8601"}) == R"(<re:run iso8601 as \d+>)");
  const std::string model = "arn:aws:bedrock:us-east-1:123456789012:" + std::string(80, 'm');
  CHECK(recorded_name("chat " + model, {model}) == "chat " + model);
  const std::string agent = "worker-550e8400-e29b-41d4-a716-446655440000";
  CHECK(recorded_name(agent, {agent}) == "<re:worker-[0-9a-fA-F-]{36}>");
}

}  // namespace
}  // namespace conform::record
