#include "reports/printable.hpp"

#include <catch2/catch_test_macros.hpp>

namespace conform::reports {
namespace {

TEST_CASE("text in any script stays as it is") {
  CHECK(printable("a é 語 😀 <&>") == "a é 語 😀 <&>");
}

TEST_CASE("controls and malformed UTF-8 are spelt out") {
  CHECK(printable(std::string_view("\0\n\x7f\xc2\x9b", 5)) == R"(\u0000\n\u007f\u009b)");
  CHECK(printable("\xc0\x80") == R"(\xc0\x80)");                  // overlong
  CHECK(printable("\xed\xa0\x80") == R"(\xed\xa0\x80)");          // a surrogate
  CHECK(printable("\xf4\x90\x80\x80") == R"(\xf4\x90\x80\x80)");  // past U+10FFFF
  CHECK(printable("\xe2\x82") == R"(\xe2\x82)");                  // cut short
}

}  // namespace
}  // namespace conform::reports
