#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/loopback/http_request.hpp"
#include "harness/mock/response.hpp"

namespace conform {

/// How a connection begins on which HTTP/2 is spoken without TLS.
inline constexpr std::string_view http2_greeting = "PRI ";

/// The requests and answers of one HTTP/2 connection, as bytes. It knows no socket.
class Http2Streams {
 public:
  Http2Streams();
  ~Http2Streams();
  Http2Streams(const Http2Streams&) = delete;
  Http2Streams& operator=(const Http2Streams&) = delete;

  /// Takes bytes from the client. Throws std::runtime_error if they break the protocol.
  void read(std::string_view bytes);
  /// The client has gone, so that each request that it was still sending has broken off.
  void close();
  /// The requests that have ended since the last call, each with its stream's number.
  std::vector<std::pair<int, HttpRequest>> take_requests();

  /// Adds a piece of a response to the output: the first has the head, and the last the end.
  void write(int stream, const HttpResponse& response, std::size_t piece);
  /// Breaks the stream off.
  void reset(int stream);
  [[nodiscard]] bool is_open(int stream) const;
  /// What may be sent to the client now.
  std::string take_output();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace conform
