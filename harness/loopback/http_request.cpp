#include "harness/loopback/http_request.hpp"

#include <algorithm>
#include <format>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "harness/telemetry/encoding.hpp"
#include "harness/telemetry/otlp/otlp.hpp"

namespace conform {

std::string_view HttpRequest::header(std::string_view name) const {
  const auto found = std::ranges::find(headers, name, &Headers::value_type::first);
  return found == headers.end() ? std::string_view() : found->second;
}

bool HttpRequest::looks_like_aiohttp() const {
  // Alone, it offers `deflate` as httpx and requests do, but without their `Connection`. As a
  // transport of httpx, it is handed that library's headers in lower case.
  return (absl::StrContains(header("accept-encoding"), "deflate") &&
          header("connection").empty()) ||
         has_lower_case_host || absl::StrContains(header("user-agent"), "aiobotocore");
}

void HttpRequest::add_header(std::string_view name, std::string_view value) {
  has_lower_case_host = has_lower_case_host || name == "host";
  const std::string lower = absl::AsciiStrToLower(name);
  headers.emplace(std::ranges::upper_bound(headers, lower, {}, &Headers::value_type::first), lower,
                  value);
}

void HttpRequest::add_to_body(std::string_view bytes) {
  if (!too_large && bytes.size() > max_body_bytes - body.size()) {
    too_large = true;
    unreadable = std::format("its body is past the limit of {} bytes", max_body_bytes);
  }
  body += too_large ? "" : bytes;
}

void HttpRequest::finish(bool whole) {
  if (!whole) {
    broke_off = true;
    unreadable = "its body broke off";
  }
  inflate(header("content-encoding"));
}

void HttpRequest::inflate(std::string_view encoding) {
  const std::string name = absl::AsciiStrToLower(encoding);
  if (!unreadable.empty() || name.empty() || name == "identity") {
    return;
  }
  if (name != "gzip" && name != "x-gzip" && name != "deflate") {
    unreadable = std::format("its body is encoded as `{}`; use gzip or none", name);
    return;
  }
  try {
    if (auto inflated = inflate_within(body, max_body_bytes)) {
      body = std::move(*inflated);
    } else {
      too_large = true;
      unreadable = std::format("its body inflates past the limit of {} bytes", max_body_bytes);
    }
  } catch (const DecodeError& error) {
    unreadable = error.what();
  }
}

}  // namespace conform
