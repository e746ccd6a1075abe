#include "harness/telemetry/json_cursor.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <rapidcheck.h>

#include "harness/base/text.hpp"

namespace conform {
namespace {

/// Each document as compact text.
std::vector<std::string> documents_in(const std::string& text) {
  return read_json_documents(Input(text),
                             [](JsonCursor document, Telemetry& read) {
                               document.survey([](auto) { return JsonCursor::Survey::enter; });
                               read.passed_over.push_back(json_text(document.value()));
                             })
      .passed_over;
}

const std::string sample =
    R"({"a":[{"b":-1,"c":"x\"é"},2.5e3,[],null],"d":{"e":true,"f":{}},"g":[1]})";

TEST_CASE("a damaged document is read as the strict parser reads it, or refused as it refuses") {
  CHECK(rc::check([](const std::vector<std::pair<std::uint8_t, std::uint8_t>>& damage) {
    constexpr std::string_view letters = "{}[]\",: 0-.etn\\";
    for (const auto& [at, letter] : damage) {
      std::string text = sample;
      text.replace(at % (text.size() - 1), text[at % (text.size() - 1)] < 0 ? 0 : 1, 1,
                   letters[letter % letters.size()]);
      std::optional<Json> read;
      try {
        read = read_json_value(text);
      } catch (const DecodeError&) {
        read.reset();
      }
      const std::optional<Json> strict = try_parse_json(valid_utf8(text));
      RC_ASSERT(json_text(read.value_or("refused")) == json_text(strict.value_or("refused")));
      RC_ASSERT(json_text(json_in_text(valid_utf8(text)).value_or("refused")) ==
                json_text(strict.value_or("refused")));
    }
  }));
}

TEST_CASE("a text that is cut inside a document is refused, wherever the cut is") {
  const std::string before = GENERATE(std::string(), sample + "\n", sample);
  for (std::size_t kept = 1; kept < sample.size(); ++kept) {
    CAPTURE(before, kept);
    CHECK_THROWS_AS(documents_in(before + sample.substr(0, kept)), DecodeError);
    CHECK_THROWS_AS(documents_in(before + sample.substr(0, kept) + "\n" + sample), DecodeError);
  }
}

TEST_CASE("a fault in JSON is given with its line") {
  const auto [text, line] = GENERATE(table<std::string, std::string>({
      {"{}\n{\"a\": \"b\n{}\n{\"c\": 1}", "line 2: syntax"},
      {"{}\n{}\n{\"a\": [1}\n{}\n{}", "line 3: syntax"},
      {"{}\n{\"a\": 1\n{}\n{}\n{}", "line 2: syntax"},
      {"{\n\"a\": 1,\n\"b\": tru,\n\"c\": 1\n}", "line 3: syntax"},
      {"{}\n\n[7]", "line 3: found a single value"},
      {"{}\n" + std::string(3000, '[') + std::string(3000, ']'), "line 2: JSON nests deeper"},
  }));
  CHECK_THROWS_WITH(documents_in(text), Catch::Matchers::StartsWith(line));
}

TEST_CASE("a large text is cut only between documents") {
  const std::string line = R"({"a":")" + std::string(100'000, 'x') + "\"}";
  const std::string separator = GENERATE("\n", "\r\n", ",\n");
  std::string text = line;
  for (int more = 0; more < 7; ++more) {
    text += separator + line;
  }
  CHECK(documents_in(separator == ",\n" ? "[\n" + text + "\n]" : text) == std::vector(8, line));
}

}  // namespace
}  // namespace conform
