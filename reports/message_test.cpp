#include "reports/message.hpp"

#include <catch2/catch_test_macros.hpp>

namespace conform::reports {
namespace {

std::string message_between(const Json& expected, const Json& observed) {
  return message_of({.path = {"text"},
                     .expected = Side::of(&expected),
                     .observed = Side::of(&observed),
                     .kind = Mismatch::Kind::value});
}

TEST_CASE("values that plainly differ are shown as they are") {
  CHECK(message_between("a b", "a c") == R"(expected "a b", observed "a c")");
  CHECK(message_between("é", 1) == R"(expected "é", observed 1)");
}

TEST_CASE("a character that looks like another is shown as an escape") {
  CHECK(message_between("é b", "é\u00a0b") ==
        R"(the values first differ at character 2: expected "\u00e9 b", observed "\u00e9\u00a0b")");
  CHECK(message_between("a", "a\u200b") ==
        R"(the values first differ at character 2: expected "a", observed "a\u200b")");
  CHECK(message_between("\u00e8", "\u00e9").starts_with("the values first differ at character 1:"));
}

TEST_CASE("a difference past the cut is shown with the text around it") {
  const std::string start(300, 'x');
  const std::string context(16, 'x');
  CHECK(message_between(start + "yes", start + "no") ==
        "the values first differ at character 301: expected …\"" + context + "yes\", observed …\"" +
            context + "no\"");
  CHECK(message_between(Json::array({start, 1}), Json::array({start, 2})).ends_with(R"(\",2]")"));
}

TEST_CASE("an extra span's message names what is below it") {
  CHECK(message_of({.path = {"span_tree"},
                    .observed = {Side::Form::top, Json::array({"a", "a/b"})},
                    .kind = Mismatch::Kind::extra,
                    .noun = "span",
                    .subject = "x"}) ==
        "the span x is at the top, and is not listed there; below it: a, a/b");
}

}  // namespace
}  // namespace conform::reports
