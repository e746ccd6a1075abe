#include "harness/judge/rules/key_runs.hpp"

#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "harness/judge/rules/rules.hpp"

namespace conform::judge {
namespace {

TEST_CASE("a credential is found whatever stands before and after it") {
  using Form = std::pair<std::string, std::string>;
  const auto [lead, key] = GENERATE(
      Form{R"(subscription-key\\\" )" + std::string(60, ' ') + R"(: \\\"bearer )", "q7Zk2mPw9xLb"},
      Form{"password=", "QrZkTmPwHxLb"}, Form{"Bearer ", "q7Zk2mPw9xLb4Rt6"},
      Form{"", "sk-q7Zk2mPw9xLb4Rt6Yh3Vn8Cd"}, Form{"", "conform-made-up-key"},
      Form{"pg://me:", "tulip"});
  const std::string before =
      GENERATE("", "a few words, ", "reply-0123456789 ", "to@shop /a ",
               "reply-0123456789 and then a good many words that are all short ");
  const std::string after =
      std::string(key == "tulip" ? "@db" : "") + GENERATE("", " and reply-0123456789");
  CAPTURE(before, lead, after);
  CHECK(without_credentials(before + lead + key + after) == before + lead + "[hidden]" + after);
}

TEST_CASE("plain words and names are not searched") {
  CHECK_FALSE(any_part_near_key("Characteristically, gen_ai.response.finish_reasons is 12345.",
                                [](std::string_view) { return true; }));
}

}  // namespace
}  // namespace conform::judge
