#include "harness/loopback/proxy.hpp"

#include <algorithm>
#include <format>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "harness/base/url.hpp"

namespace conform {
namespace {

/// Enough for any program but a crawler, and few enough to read.
constexpr std::size_t max_refusals = 100;

/// The proxy that the user's own variables name for a request, or nothing.
std::string own_proxy(const Variables& inherited, const std::string& host, bool tunnel) {
  const std::string exceptions = absl::AsciiStrToLower(proxy_setting(inherited, "no_proxy"));
  for (std::string_view entry :
       absl::StrSplit(exceptions, absl::ByAnyChar(", "), absl::SkipEmpty())) {
    const std::string domain(entry.substr(entry.starts_with('.') ? 1 : 0));
    if (matches_any({domain, "*." + domain}, host)) {
      return {};
    }
  }
  const std::string proxy = proxy_setting(inherited, tunnel ? "https_proxy" : "http_proxy");
  return proxy.empty() ? proxy_setting(inherited, "all_proxy") : proxy;
}

/// The head to pass on. A plain request closes its connection, since the next may be for any host.
std::string forwarded_head(const HttpRequest& head, std::string_view target, const Url& proxy) {
  std::string text = std::format("{} {} HTTP/1.1\r\n", head.method, target);
  const bool closes = head.method != "CONNECT" && head.header("upgrade").empty();
  for (const auto& [name, value] : head.headers) {
    if (!name.starts_with("proxy-") && !(closes && name == "connection")) {
      text += std::format("{}: {}\r\n", name, value);
    }
  }
  if (std::string user;
      !proxy.user.empty() &&
      absl::CUnescape(absl::StrReplaceAll(proxy.user, {{"\\", "\\\\"}, {"%", "\\u00"}}), &user)) {
    text += std::format("Proxy-Authorization: Basic {}\r\n", absl::Base64Escape(user));
  }
  return text + (closes ? "Connection: close\r\n\r\n" : "\r\n");
}

bool is_let_through(const std::optional<Url>& url, const std::vector<std::string>& allowed) {
  return url && (is_loopback(url->host) || matches_any(allowed, url->host));
}

}  // namespace

bool is_proxy_request(const HttpRequest& request) {
  return request.method == "CONNECT" ||
         (!request.target.starts_with('/') && request.target.find("://") != std::string::npos);
}

Proxy::Proxy(std::vector<std::string> allowed_hosts, Variables inherited)
    : allowed_hosts_(std::move(allowed_hosts)), inherited_(std::move(inherited)) {}

std::optional<Relay> Proxy::relay(const HttpRequest& head) const {
  const bool tunnel = head.method == "CONNECT";
  const std::optional<Url> url = parse_url(head.target);
  if (!is_let_through(url, allowed_hosts_) || (!tunnel && url->scheme != "http")) {
    return std::nullopt;
  }
  const auto relay_to = [](const Url& server, std::string to_server, std::string to_client = {}) {
    return Relay{server.host, server.port.empty() ? "80" : server.port, std::move(to_server),
                 std::move(to_client)};
  };
  if (const std::string own = own_proxy(inherited_, url->host, tunnel);
      !own.empty() && !is_loopback(url->host)) {
    const std::optional<Url> proxy = parse_url(own);
    if (!proxy || (!proxy->scheme.empty() && proxy->scheme != "http")) {
      return std::nullopt;
    }
    return relay_to(*proxy, forwarded_head(head, head.target, *proxy));
  }
  const std::string path = url->rest.starts_with('/') ? url->rest : "/" + url->rest;
  return tunnel ? relay_to(*url, {}, "HTTP/1.1 200 OK\r\n\r\n")
                : relay_to(*url, forwarded_head(head, path, {}));
}

HttpResponse Proxy::refuse(const HttpRequest& request) {
  const std::optional<Url> url = parse_url(request.target);
  std::string sentence = "Refused the command a connection to a host with no valid name.";
  if (is_let_through(url, allowed_hosts_)) {
    sentence = std::format(
        "Could not connect the command to {}: conform relays only HTTP and tunnels, and only "
        "through an http:// proxy. `--allow-host '*'` takes conform out of the way.",
        url->host);
  } else if (url) {
    sentence = std::format(
        "Refused the command a connection to {0}; `--allow-host {0}` lets it through.", url->host);
  }
  if (refusals_.size() < max_refusals &&
      std::ranges::find(refusals_, sentence) == refusals_.end()) {
    refusals_.push_back(sentence);
    if (refusals_.size() == max_refusals) {
      refusals_.emplace_back("Any further hosts that were refused are not listed.");
    }
  }
  return {.status = 403, .content_type = "text/plain", .pieces = {"conform: " + sentence + "\n"}};
}

}  // namespace conform
