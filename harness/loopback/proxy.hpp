#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/loopback/http_server.hpp"
#include "harness/process/environment.hpp"

namespace conform {

/// Whether the request is a CONNECT, or has a whole URL as its target.
bool is_proxy_request(const HttpRequest& request);

/// The proxy of a checked command. It lets through loopback and the allowed hosts, by name alone.
class Proxy {
 public:
  /// An allowed host is reached through the proxy that the `inherited` variables name for it.
  Proxy(std::vector<std::string> allowed_hosts, Variables inherited);

  /// Where a proxy request goes, or nothing if it is to be refused.
  [[nodiscard]] std::optional<Relay> relay(const HttpRequest& head) const;

  /// Answers a request that has no relay, and remembers why.
  HttpResponse refuse(const HttpRequest& request);

  /// A sentence for each host that was refused.
  [[nodiscard]] const std::vector<std::string>& refusals() const { return refusals_; }

 private:
  std::vector<std::string> allowed_hosts_;
  Variables inherited_;
  std::vector<std::string> refusals_;
};

}  // namespace conform
