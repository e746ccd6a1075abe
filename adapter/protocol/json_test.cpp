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

}  // namespace conform
