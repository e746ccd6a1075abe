#include "harness/base/url.hpp"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

namespace conform {

std::optional<Url> parse_url(std::string_view text) {
  static const RE2 parts(
      R"((?:(\w+)://)?(?:([^/?#]*)@)?(?:\[([[:xdigit:]:.]+)\]|([\w.-]+))(?::(\d*))?([/?#].*)?)");
  Url url;
  std::string address;
  if (!RE2::FullMatch(text, parts, &url.scheme, &url.user, &address, &url.host, &url.port,
                      &url.rest)) {
    return std::nullopt;
  }
  url.scheme = absl::AsciiStrToLower(url.scheme);
  url.host = absl::AsciiStrToLower(address + url.host);
  return url;
}

bool is_loopback(const std::string& host) {
  static const RE2 loopback(
      R"(localhost|::1|0\.0\.0\.0|127(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3})");
  return RE2::FullMatch(host, loopback);
}

}  // namespace conform
