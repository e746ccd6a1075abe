#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "harness/mock/exchange.hpp"
#include "harness/mock/script.hpp"

namespace conform {

/// An answer to a request, and how to deliver it. Its waits hold up no other request.
struct HttpResponse {
  int status = 200;
  std::string content_type;
  /// The body. Several pieces are sent as one chunk each.
  std::vector<std::string> pieces;
  Headers headers;
  /// Headers that follow the body. Only HTTP/2 sends them.
  Headers trailers;
  Fault fault = Fault::none;
  /// The wait before anything is sent, and the wait between two pieces.
  std::chrono::microseconds delay{};
  std::chrono::microseconds pause{};
  /// Each piece waits until the client has read the one before, so that `on_end` can tell a client
  /// that gave up from one that is slow.
  bool paced = false;
  /// Called once, on the server's thread: with true just before the last piece goes to a client
  /// that is still there, so that the client cannot have finished earlier; or with false as soon as
  /// the client has left or been dropped. It is not called if the server ends first.
  std::function<void(bool taken)> on_end;
  /// Called after that, if the client of a paced response leaves with its last piece unread.
  std::function<void()> on_end_unread;
};

/// The response's headers, with its content type unless they name one. Those that say how a body
/// is framed are the server's to write, and are left out, as is any with a line break.
Headers headers_to_send(const HttpResponse& response);

}  // namespace conform
