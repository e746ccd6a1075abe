#include "harness/loopback/http_server.hpp"

#include <algorithm>
#include <format>
#include <future>
#include <list>
#include <map>
#include <mutex>
#include <system_error>
#include <thread>

#include <absl/strings/ascii.h>
#include <httplib.h>
#include <sys/socket.h>

#include "harness/telemetry/encoding.hpp"
#include "harness/telemetry/otlp/otlp.hpp"

namespace conform {
namespace {

constexpr const char* loopback_address = "127.0.0.1";

/// How long a client may stall within one message. A case's own time-out comes first, but an
/// adapter under a debugger has none.
constexpr time_t stall_seconds = 3600;

/// Gives each connection a thread of its own. Only the accepting thread uses it.
class ThreadPerConnection final : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> serve) override {
    running_.remove_if([](const std::future<void>& connection) {
      return connection.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
    });
    try {
      running_.push_back(std::async(std::launch::async, std::move(serve)));
      return true;
    } catch (const std::system_error&) {
      return false;
    }
  }

  void shutdown() override { running_.clear(); }

 private:
  std::list<std::future<void>> running_;
};

HttpRequest head_of(const httplib::Request& request) {
  HttpRequest head{.method = request.method, .target = request.target};
  for (const auto& [name, value] : request.headers) {
    head.headers.emplace_back(absl::AsciiStrToLower(name), value);
  }
  std::ranges::stable_sort(head.headers, {}, &Headers::value_type::first);
  return head;
}

void inflate_body(HttpRequest& request) {
  const std::string encoding = absl::AsciiStrToLower(request.header("content-encoding"));
  if (encoding.empty() || encoding == "identity") {
    return;
  }
  if (encoding != "gzip" && encoding != "x-gzip" && encoding != "deflate") {
    request.unreadable = std::format("its body is encoded as `{}`; use gzip or none", encoding);
    return;
  }
  try {
    if (auto inflated = inflate_within(request.body, max_body_bytes)) {
      request.body = std::move(*inflated);
    } else {
      request.too_large = true;
      request.unreadable =
          std::format("its body inflates past the limit of {} bytes", max_body_bytes);
    }
  } catch (const DecodeError& error) {
    request.unreadable = error.what();
  }
}

void read_body(const httplib::ContentReader& read, HttpRequest& request) {
  const bool complete = read([&](const char* data, std::size_t size) {
    // The rest of an oversized body is read and dropped, so that the client gets to see the answer.
    request.too_large = request.too_large || size > max_body_bytes - request.body.size();
    request.body.append(data, request.too_large ? 0 : size);
    return true;
  });
  if (request.too_large) {
    request.unreadable = std::format("its body is past the limit of {} bytes", max_body_bytes);
  } else if (!complete) {
    request.broke_off = true;
    request.unreadable = "its body broke off";
  } else {
    inflate_body(request);
  }
}

void fill_response(HttpResponse answer, httplib::Response& response) {
  response.status = answer.status;
  const bool complete = answer.fault == Fault::none;
  if (answer.pieces.size() > 1 || !complete) {
    response.set_chunked_content_provider(
        answer.content_type,
        [pieces = std::move(answer.pieces), complete](std::size_t, httplib::DataSink& sink) {
          for (const std::string& piece : pieces) {
            if (!piece.empty() && !sink.write(piece.data(), piece.size())) {
              return false;
            }
          }
          if (complete) {
            sink.done();
          }
          return complete;
        });
  } else if (!answer.pieces.empty()) {
    response.set_content(std::move(answer.pieces.front()), answer.content_type);
  }
  for (const auto& [name, value] : answer.headers) {
    if (absl::AsciiStrToLower(name) == "content-type") {
      response.headers.erase(name);
    }
    response.set_header(name, value);
  }
}

}  // namespace

/// cpp-httplib with its connection loop replaced: its own polls idle connections on a fixed pool of
/// threads, and gives a handler no way to drop one.
class HttpServer::Listener final : public httplib::Server {
 public:
  explicit Listener(HttpServer::Handler handler) : handler_(std::move(handler)) {
    new_task_queue = [] { return new ThreadPerConnection; };
    set_tcp_nodelay(true);
    // The default lets another process share the port.
    set_socket_options([](socket_t /*socket*/) {});
    set_payload_max_length(std::numeric_limits<std::size_t>::max());
    set_keep_alive_timeout(stall_seconds);
    set_keep_alive_max_count(std::numeric_limits<int>::max());
    Post("/", [this](const httplib::Request& request, httplib::Response& response,
                     const httplib::ContentReader& read) { answer(request, response, read); });

    port = bind_to_any_port(loopback_address);
    // Listening again lengthens the library's backlog of 5, past which a client waits a second.
    if (port < 0 || ::listen(svr_sock_, SOMAXCONN) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot listen on 127.0.0.1");
    }
    accepting_ = std::thread([this] { listen_after_bind(); });
  }

  ~Listener() override {
    const socket_t listening = svr_sock_.exchange(INVALID_SOCKET);
    ::shutdown(listening, SHUT_RDWR);
    {
      const std::scoped_lock lock(mutex_);
      for (const auto& [socket, request] : connections_) {
        ::shutdown(socket, SHUT_RDWR);
      }
    }
    accepting_.join();
    ::close(listening);
  }

  int port = -1;

 private:
  bool process_and_close_socket(socket_t socket) override {
    HttpRequest* request = nullptr;
    {
      const std::scoped_lock lock(mutex_);
      request = &connections_[socket];
    }
    // Every request takes the one route, with its body untouched, and the socket rides along.
    const auto reroute = [&](httplib::Request& parsed) {
      *request = head_of(parsed);
      parsed.method = "POST";
      parsed.path = "/";
      parsed.remote_port = socket;
      parsed.ranges.clear();
      parsed.headers.erase("Content-Encoding");
      parsed.headers.erase("Content-Type");
      if (!parsed.has_header("Content-Length") && !parsed.has_header("Transfer-Encoding")) {
        parsed.set_header("Content-Length", "0");
      }
    };
    httplib::detail::SocketStream stream(socket, stall_seconds, 0, stall_seconds, 0);
    bool closed = false;
    while (!closed && svr_sock_ != INVALID_SOCKET &&
           process_request(stream, loopback_address, 0, loopback_address, port, false, closed,
                           reroute)) {
    }
    const std::scoped_lock lock(mutex_);
    connections_.erase(socket);
    ::close(socket);
    return true;
  }

  void answer(const httplib::Request& routed, httplib::Response& response,
              const httplib::ContentReader& read) {
    const socket_t socket = routed.remote_port;
    HttpRequest request;
    {
      const std::scoped_lock lock(mutex_);
      request = std::move(connections_.at(socket));
    }
    read_body(read, request);
    HttpResponse answer = handler_(std::move(request));
    if (answer.fault == Fault::drop_connection) {
      ::shutdown(socket, SHUT_RDWR);
    }
    fill_response(std::move(answer), response);
  }

  HttpServer::Handler handler_;
  std::mutex mutex_;
  /// Each open connection, with the head of the request that it is reading.
  std::map<socket_t, HttpRequest> connections_;
  std::thread accepting_;
};

std::string_view HttpRequest::header(std::string_view name) const {
  const auto found = std::ranges::find(headers, name, &Headers::value_type::first);
  return found == headers.end() ? std::string_view() : found->second;
}

HttpServer::HttpServer(Handler handler)
    : listener_(std::make_unique<Listener>(std::move(handler))),
      origin_(std::format("http://{}:{}", loopback_address, listener_->port)) {}

HttpServer::~HttpServer() = default;

}  // namespace conform
