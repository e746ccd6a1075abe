#include "harness/telemetry/times.hpp"

#include <absl/time/time.h>
#include <catch2/catch_test_macros.hpp>
#include <rapidcheck.h>

namespace conform {
namespace {

TEST_CASE("a time reads back as it was written, in any zone") {
  CHECK(rc::check([](std::uint64_t bits, std::int8_t quarter_hours) {
    const Timestamp time = 100'000'000'000'000 + (bits >> 2U);
    const absl::TimeZone zone = absl::FixedTimeZone(quarter_hours % 56 * 900);
    const absl::Time instant = absl::FromUnixNanos(static_cast<std::int64_t>(time));
    RC_ASSERT(parse_time(absl::FormatTime(absl::RFC3339_full, instant, zone)) == time);
  }));
}

TEST_CASE("a database's time is in UTC, and what is no time is refused") {
  CHECK(parse_time("1970-01-02 00:00:01.5") == 86'401'500'000'000U);
  for (const char* text : {"", "noon", "2026-01-05", "2026-02-30T00:00:00Z", "2026-01-05T24:00:00Z",
                           "1969-12-31T00:00:00Z", "2026-01-05T10:00:00Z later"}) {
    CHECK_FALSE(parse_time(text).has_value());
  }
}

}  // namespace
}  // namespace conform
