#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "harness/mock/exchange.hpp"
#include "harness/mock/script.hpp"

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
  /// Why the body could not be read, if it could not.
  std::string unreadable;
  bool too_large = false;
  bool broke_off = false;

  /// The first value of a header, or nothing.
  [[nodiscard]] std::string_view header(std::string_view name) const;
};

struct HttpResponse {
  int status = 200;
  std::string content_type;
  /// The body. Several pieces are sent as one chunk each.
  std::vector<std::string> pieces;
  Headers headers;
  Fault fault = Fault::none;
};

/// An HTTP/1.1 server on a free port of 127.0.0.1. Each connection has a thread, so idle ones keep
/// no other waiting. Destruction closes them all at once.
class HttpServer {
 public:
  /// Called on many threads at a time.
  using Handler = std::function<HttpResponse(HttpRequest)>;

  /// Throws `std::runtime_error` if it cannot listen.
  explicit HttpServer(Handler handler);
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  /// `http://127.0.0.1:<port>`.
  [[nodiscard]] const std::string& origin() const { return origin_; }

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
  std::string origin_;
};

}  // namespace conform
