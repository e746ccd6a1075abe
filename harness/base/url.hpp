#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace conform {

/// `[scheme://][user@]host[:port][rest]`. The scheme and the host are in lower case, and an IPv6
/// address is without its brackets.
struct Url {
  std::string scheme;
  std::string user;
  std::string host;
  std::string port;
  std::string rest;
};

std::optional<Url> parse_url(std::string_view text);

/// Whether the host is this machine by its very name, so that nothing has to be looked up.
bool is_loopback(const std::string& host);

}  // namespace conform
