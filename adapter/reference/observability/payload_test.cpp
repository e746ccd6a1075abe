#include "adapter/reference/observability/payload.hpp"

#include <catch2/catch_test_macros.hpp>

#include "adapter/reference/runtime/error.hpp"

namespace conform::observability {

TEST_CASE("a payload of exactly the cap is left whole") {
  const std::string text(256, 'x');
  CHECK(PayloadCap({{"payload_byte_cap", 256}}).truncate(text) == text);
}

TEST_CASE("truncation keeps as many whole code points as fit beside the marker") {
  std::string text;
  for (int count = 0; count < 100; ++count) {
    text += "🙂";
  }
  const std::string marker = "…[truncated, 400 bytes total]";
  for (std::size_t cap = 256; cap < 260; ++cap) {
    const std::size_t kept = (cap - marker.size()) / 4 * 4;
    CHECK(PayloadCap({{"payload_byte_cap", cap}}).truncate(text) == text.substr(0, kept) + marker);
  }
}

TEST_CASE("a cap below the minimum is refused") {
  CHECK_THROWS_AS(PayloadCap({{"payload_byte_cap", 255}}), reference::Error);
}

}  // namespace conform::observability
