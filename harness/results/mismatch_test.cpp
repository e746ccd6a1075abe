#include "harness/results/mismatch.hpp"

#include <catch2/catch_test_macros.hpp>

namespace conform {
namespace {

std::string stored_sides(Mismatch::Kind kind, const Side& expected, const Side& observed) {
  const ShortTexts texts = short_texts({.expected = expected, .observed = observed, .kind = kind});
  return texts.expected + " | " + texts.observed;
}

TEST_CASE("a path numbers namesakes and marks what is not listed") {
  CHECK(text_of(Path{"span_tree", {"a", PathStep::Form::entry, 2}, {"b", PathStep::Form::extra}}) ==
        "span_tree/a#2/+b");
}

TEST_CASE("short texts keep the words that released baselines pin") {
  using Kind = Mismatch::Kind;
  const Side under(Side::Form::under, {}, "p");
  CHECK(stored_sides(Kind::missing, under, {}) == "present | absent");
  CHECK(stored_sides(Kind::extra, {}, under) == "absent | present");
  CHECK(stored_sides(Kind::moved, under, {Side::Form::top, {}}) == "under p | at the top");
  CHECK(stored_sides(Kind::moved, under, under) == "under p | under p (another of that name)");
  CHECK(stored_sides(Kind::count, {Side::Form::count, 0}, {Side::Form::count, 2}) ==
        "0 matching | 2 matching");
  CHECK(stored_sides(Kind::value, {Side::Form::value, nullptr},
                     {Side::Form::value, std::string(300, 'x')}) ==
        "null | \"" + std::string(239, 'x') + "... (302 bytes)");
}

TEST_CASE("a rewrite reaches the part of a value that is past the cut") {
  Mismatch mismatch{.observed = {Side::Form::value, Json::array({std::string(300, 'x'), "key"})}};
  rewrite_texts(mismatch, [](std::string text) {
    const std::size_t at = text.find("key");
    return at == std::string::npos ? text : text.replace(at, 3, "***");
  });
  CHECK(mismatch.observed.value[1] == "***");
}

}  // namespace
}  // namespace conform
