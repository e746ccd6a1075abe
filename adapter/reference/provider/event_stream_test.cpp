#include "adapter/reference/provider/event_stream.hpp"

#include <catch2/catch_test_macros.hpp>

namespace conform::provider {

TEST_CASE("an event stream joins data lines, skips comments and drops an unfinished event") {
  const auto events =
      parse_event_stream(": hello\r\nevent: one\r\ndata: a\r\ndata:b\r\n\r\ndata: c\n\ndata: d\n");
  REQUIRE(events.size() == 2);
  CHECK(events[0].name == "one");
  CHECK(events[0].data == "a\nb");
  CHECK(events[1].name.empty());
  CHECK(events[1].data == "c");
}

}  // namespace conform::provider
