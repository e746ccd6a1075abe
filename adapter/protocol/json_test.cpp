#include "adapter/protocol/json.hpp"

#include <catch2/catch_test_macros.hpp>

namespace conform {

TEST_CASE("same_value ignores the order of members but not of items") {
  CHECK(same_value(parse_json(R"({"a":1,"b":[2.0]})"), parse_json(R"({"b":[2],"a":1})")));
  CHECK_FALSE(same_value(parse_json("[1,2]"), parse_json("[2,1]")));
  CHECK_FALSE(same_value(parse_json(R"({"a":null})"), parse_json(R"({"b":null})")));
  CHECK_FALSE(same_value(parse_json("true"), parse_json("1")));
}

TEST_CASE("JSON that nests past the limit is refused, and brackets in strings do not count") {
  const std::string opening(max_json_depth + 1, '[');
  CHECK_THROWS_AS(parse_json(opening + std::string(max_json_depth + 1, ']')), JsonError);
  CHECK(parse_json("\"\\\"" + opening + '"').is_string());
}

TEST_CASE("a repeated key keeps its first place and its last value, in an object of any size") {
  for (const int size : {2, 32, 33, 500}) {
    std::string text = R"({"twice":[1],)";
    for (int index = 2; index < size; ++index) {
      text += '"' + std::to_string(index) + R"(":{"a":[{}],"b":-0.5},)";
    }
    text += R"("twice":{"last":true}})";
    CHECK(json_text(parse_json(text)) == nlohmann::ordered_json::parse(text).dump());
  }
}

TEST_CASE("an object that grows moves its members' values, and does not copy them") {
  Json object = {{"first", Json::array({1, 2})}};
  const Json* const item = &object["first"][0];
  for (int index = 0; index < 100; ++index) {
    object[std::to_string(index)] = object["first"];
  }
  CHECK(&object["first"][0] == item);
  CHECK(object.back() == object.front());
}

}  // namespace conform
