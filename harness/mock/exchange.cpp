#include "harness/mock/exchange.hpp"

#include <set>

#include "harness/base/text.hpp"

namespace conform {
namespace {

/// The first name that an object of the JSON text has twice, which a parsed value cannot show.
Json first_repeated_member(const std::string& json) {
  Json repeated;
  std::vector<std::set<std::string>> open_objects;
  const auto watch = [&](int /*depth*/, Json::parse_event_t event, Json& parsed) {
    if (event == Json::parse_event_t::object_start) {
      open_objects.emplace_back();
    } else if (event == Json::parse_event_t::object_end) {
      open_objects.pop_back();
    } else if (event == Json::parse_event_t::key &&
               !open_objects.back().insert(parsed.get<std::string>()).second &&
               repeated.is_null()) {
      repeated = parsed;
    }
    return true;
  };
  std::ignore = Json::parse(json, watch);
  return repeated;
}

Json headers_view(const Headers& headers) {
  Json view = Json::object();
  for (const auto& [name, value] : headers) {
    Json& slot = view[valid_utf8(name)];
    if (slot.is_null()) {
      slot = valid_utf8(value);
      continue;
    }
    if (slot.is_string()) {
      slot = Json::array({slot});
    }
    slot.push_back(valid_utf8(value));
  }
  return view;
}

}  // namespace

Json exchange_view(const Exchange& exchange) {
  const std::string bytes = valid_utf8(exchange.bytes);
  const std::optional<Json> body = try_parse_json(bytes);
  return {{"provider", exchange.provider},
          {"method", exchange.method},
          {"url", valid_utf8(exchange.url)},
          {"path", valid_utf8(exchange.path)},
          {"headers", headers_view(exchange.headers)},
          {"body", body.value_or(nullptr)},
          {"bytes", bytes},
          {"repeated_member", body ? first_repeated_member(bytes) : Json()},
          {"reply_index", exchange.reply_index ? Json(*exchange.reply_index) : Json()},
          {"improvised", exchange.improvised},
          {"response", {{"status", exchange.response_status}, {"body", exchange.response_body}}}};
}

}  // namespace conform
