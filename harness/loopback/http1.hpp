#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "harness/loopback/http_request.hpp"
#include "harness/mock/response.hpp"

namespace conform {

/// One HTTP/1.1 request and its answer, as bytes. It knows no socket.
class Http1Exchange {
 public:
  Http1Exchange();
  ~Http1Exchange();
  Http1Exchange(const Http1Exchange&) = delete;
  Http1Exchange& operator=(const Http1Exchange&) = delete;

  /// Takes what it can from the front of `bytes`, and stops once at the end of the head.
  void read(std::string& bytes);
  /// Both are true as well once the request has proved unreadable.
  [[nodiscard]] bool has_head() const;
  [[nodiscard]] bool has_body() const;
  [[nodiscard]] HttpRequest& request();

  /// The bytes that carry a piece of the response: the first has the head, and the last the end.
  [[nodiscard]] std::string framed(const HttpResponse& response, std::size_t piece) const;
  /// Whether another request may follow on the connection.
  [[nodiscard]] bool keeps_alive() const;

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace conform
