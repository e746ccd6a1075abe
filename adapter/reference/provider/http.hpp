#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace conform::provider {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  std::string method = "POST";
  std::string url;
  Headers headers;
  std::string content_type = "application/json";
  std::string body;
};

struct HttpReply {
  /// Zero when the connection failed before a status line arrived.
  int status = 0;
  Headers headers;
  /// What arrived, which is incomplete when `fault` is set.
  std::string body;
  /// Why the connection failed, or empty.
  std::string fault;

  bool succeeded() const { return status >= 200 && status < 300; }
  /// The value of a header, whatever its case, or empty.
  std::string header(std::string_view name) const;
};

/// Blocks for one exchange, which takes no virtual time: a provider call uses `exchange`. Throws
/// std::invalid_argument, having sent nothing, unless the URL is `http://127.0.0.1:PORT/...`.
HttpReply send(const HttpRequest& request);

}  // namespace conform::provider
