#include "harness/base/spelling.hpp"

#include <catch2/catch_test_macros.hpp>

namespace conform {

TEST_CASE("one slip is a letter added, dropped, replaced or swapped") {
  for (const char* written : {"input.mesages", "input.messagess", "input.massages",
                              "inptu.messages", "input.message", "input.essages"}) {
    CHECK(one_slip_from(written, "input.messages"));
  }
  CHECK_FALSE(one_slip_from("input.mesage", "input.messages"));
  CHECK_FALSE(one_slip_from("", "input.messages"));
}

TEST_CASE("a short word, a first letter or a digit makes another name") {
  CHECK_FALSE(one_slip_from("request.top_n", "request.top_p"));
  CHECK_FALSE(one_slip_from("user.ip", "user.id"));
  CHECK_FALSE(one_slip_from("pool.name", "tool.name"));
  CHECK_FALSE(one_slip_from("input.value2", "input.value"));
}

}  // namespace conform
