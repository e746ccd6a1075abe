#include "harness/baseline/pin.hpp"

#include <format>
#include <random>

#include <catch2/catch_test_macros.hpp>

#include "harness/fixture/yaml.hpp"

namespace conform {
namespace {

/// Whether the pin for one text, once written and read again, matches another.
bool still_matches(const std::string& first, const std::string& next,
                   const std::string& name = {}) {
  const std::string file = fixture::yaml_text({{"observed", pin_for(first, name)}});
  return Pin(fixture::parse_yaml(file).at("observed")).matches(next);
}

TEST_CASE("a duration keeps its sign and its order of size") {
  for (const char* next : {"0.0012", "9.5e-05", "0.9"}) {
    CHECK(still_matches("0.0012", next, "latency"));
  }
  for (const char* next : {"1.2", "-0.0012", "0.0", "1.2e-06", "null", R"("0.0012")"}) {
    CHECK_FALSE(still_matches("0.0012", next, "latency"));
  }
  CHECK(still_matches("2", "0", "duration_ms"));
  CHECK(still_matches("0.02", "400.5", "duration_ms"));
  CHECK(still_matches("3000", "20000", "duration_ms"));
  CHECK_FALSE(still_matches("3000", "40000", "duration_ms"));
  CHECK_FALSE(still_matches("3000", "3", "duration_ms"));
}

TEST_CASE("an id and a time keep their forms") {
  const std::string uuid = R"("550e8400-e29b-41d4-a716-446655440000")";
  CHECK(still_matches(uuid, R"("6ba7b810-9dad-41d1-80b4-00c04fd430c8")"));
  CHECK_FALSE(still_matches(uuid, R"("6ba7b8109dad41d180b400c04fd430c8")"));
  CHECK_FALSE(still_matches(uuid, R"("00000000-0000-0000-0000-000000000000")"));
  CHECK(still_matches(R"("00f067aa0ba902b7")", R"("1234567890123456")"));
  const std::string time = R"("2026-03-01T10:00:07.5Z")";
  CHECK(still_matches(time, R"("2026-04-02T11:00:00Z")"));
  CHECK_FALSE(still_matches(time, R"("2026-03-01T10:00:07.5")"));
  CHECK_FALSE(still_matches(time, R"("1970-01-01T00:00:00Z")"));
}

TEST_CASE("a value of another type is another value") {
  CHECK_FALSE(still_matches(R"(["stop"])", json_text(R"(["stop"])")));
  CHECK_FALSE(still_matches(R"("3")", "3"));
  CHECK_FALSE(still_matches("3", R"("3")"));
  CHECK_FALSE(still_matches(R"("absent")", "absent"));
}

TEST_CASE("a very long value has a short pin that holds all of it") {
  const auto text = [](const char* id, char last) {
    return json_text(
        std::format("{} {} {}", std::string(50'000, 'x'), id, std::string(50'000, last)));
  };
  const std::string first = text("00f067aa0ba902b7", 'y');
  CHECK(json_text(pin_for(first)).size() < 1000);
  CHECK(still_matches(first, text("53995c3f42cd8ad8", 'y')));
  CHECK_FALSE(still_matches(first, first.substr(0, first.size() - 2) + "z\""));
}

TEST_CASE("any text matches its own pin, and not with more at its end") {
  const std::vector<std::string> pieces{"<uuid>",
                                        "<lt>",
                                        "<re:",
                                        ">",
                                        "<",
                                        "<about 1 s>",
                                        "took ",
                                        "0.25",
                                        "1e999",
                                        "ms",
                                        "\"",
                                        "\\",
                                        "\n",
                                        "é",
                                        " ",
                                        "-",
                                        "2026-03-01",
                                        "T10:00:07",
                                        "00f067aa0ba902b7",
                                        "0",
                                        "127.0.0.1:80",
                                        "0x7f3a2c1b9d60"};
  std::mt19937 draw(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is to be repeatable
  for (int round = 0; round < 1000; ++round) {
    std::string text;
    for (auto count = draw() % 7; count > 0; --count) {
      text += pieces[draw() % pieces.size()];
    }
    CAPTURE(text);
    REQUIRE(still_matches(json_text(text), json_text(text)));
    REQUIRE(still_matches(json_text(Json::array({text})), json_text(Json::array({text}))));
    REQUIRE_FALSE(still_matches(json_text(text), json_text(text + "!")));
  }
}

}  // namespace
}  // namespace conform
