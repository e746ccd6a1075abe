#include "adapter/reference/provider/event_stream.hpp"

#include <utility>

namespace conform::provider {

std::vector<ServerEvent> parse_event_stream(std::string_view body) {
  std::vector<ServerEvent> events;
  ServerEvent pending;
  for (auto end = body.find('\n'); end != std::string_view::npos; end = body.find('\n')) {
    std::string_view line = body.substr(0, end);
    body.remove_prefix(end + 1);
    if (line.ends_with('\r')) {
      line.remove_suffix(1);
    }
    const auto value = [line](std::string_view field) {
      const std::string_view rest = line.substr(field.size());
      return rest.substr(rest.starts_with(' ') ? 1 : 0);
    };
    if (line.starts_with("event:")) {
      pending.name = value("event:");
    } else if (line.starts_with("data:")) {
      pending.data += pending.data.empty() ? "" : "\n";
      pending.data += value("data:");
    } else if (line.empty()) {
      if (!pending.data.empty()) {
        events.push_back(pending);
      }
      pending = {};
    }
  }
  return events;
}

}  // namespace conform::provider
