#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "harness/loopback/http_request.hpp"
#include "harness/mock/response.hpp"

namespace conform {

/// A server to join a client's connection to, and what each of the two is sent first.
struct Relay {
  std::string host;
  std::string port;
  std::string to_server;
  std::string to_client;
};

/// What a server does with its requests. All of it is called on the server's one thread.
struct HttpService {
  std::function<HttpResponse(HttpRequest)> answer;
  /// Told, in a sentence, that the server itself may have lost requests.
  std::function<void(const std::string&)> note_loss;
  /// Asked with each head, if it is set. A request that is relayed is not answered here.
  std::function<std::optional<Relay>(const HttpRequest&)> relay;
};

/// An HTTP/1.1 and HTTP/2 server on a free port of 127.0.0.1. One thread serves all connections,
/// and none waits for another. Destruction closes them all at once.
class HttpServer {
 public:
  /// Throws `std::runtime_error` if it cannot listen.
  explicit HttpServer(HttpService service);
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  /// `http://127.0.0.1:<port>`.
  [[nodiscard]] const std::string& origin() const { return origin_; }

  /// Returns once all that has reached the port is handled, though its senders may be gone.
  void catch_up();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
  std::string origin_;
};

}  // namespace conform
