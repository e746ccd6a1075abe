#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "harness/mock/exchange.hpp"

namespace conform {

/// The most that a request's body may hold, as sent and again once inflated. It is the cap that
/// OTLP suggests.
inline constexpr std::size_t max_body_bytes = std::size_t{64} << 20U;

struct HttpRequest {
  std::string method;
  /// The path and query, as sent.
  std::string target;
  /// Names are in lower case, and sorted.
  Headers headers;
  /// De-chunked and inflated.
  std::string body;
  /// Why the request could not be read, if it could not.
  std::string unreadable;
  bool too_large = false;
  bool broke_off = false;
  /// The client wrote `host`, where most write `Host`.
  bool has_lower_case_host = false;

  /// The first value of a header, or nothing.
  [[nodiscard]] std::string_view header(std::string_view name) const;

  /// Whether its head is as aiohttp writes it. Python's SDKs do not name that client.
  [[nodiscard]] bool looks_like_aiohttp() const;

  void add_header(std::string_view name, std::string_view value);
  /// What comes past the limit is dropped, so that the client can finish and see the answer.
  void add_to_body(std::string_view bytes);
  /// Inflates the body, or marks it as broken off.
  void finish(bool whole);
  /// Undoes an encoding of the body, such as `gzip`, or says in `unreadable` why it cannot.
  void inflate(std::string_view encoding);
};

}  // namespace conform
