#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace conform::provider {

struct ServerEvent {
  /// The `event:` field, or empty.
  std::string name;
  std::string data;
};

/// The server-sent events of a body. One that no blank line ends was cut off, and is left out.
std::vector<ServerEvent> parse_event_stream(std::string_view body);

}  // namespace conform::provider
