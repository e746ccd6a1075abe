#include "harness/loopback/http_server.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <format>
#include <limits>
#include <system_error>
#include <thread>

// conda-forge's jemalloc replaces `free` but not `aligned_alloc`, so the two must not meet.
#define BOOST_ASIO_DISABLE_STD_ALIGNED_ALLOC

#include <absl/strings/match.h>
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "harness/loopback/http1.hpp"
#include "harness/loopback/http2.hpp"
#include "harness/loopback/peer_socket.hpp"

namespace conform {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

// Naming the one executor saves the compiler, and each call, Asio's type-erased one.
using Executor = asio::io_context::executor_type;
using Timer = asio::steady_timer::rebind_executor<Executor>::other;
using Socket = tcp::socket::rebind_executor<Executor>::other;
template <typename Result = void>
using Task = asio::awaitable<Result, Executor>;

/// Makes an operation one to `co_await`, which returns its error and does not throw it.
constexpr auto awaited = asio::as_tuple(asio::use_awaitable_t<Executor>());

/// Runs a task beside the others. Whatever it throws may have cost a request.
void spawn(const Executor& executor, Task<> task, const HttpService& service) {
  asio::co_spawn(executor, std::move(task), [&service](const std::exception_ptr& thrown) {
    try {
      if (thrown) {
        std::rethrow_exception(thrown);
      }
    } catch (const std::exception& error) {
      service.note_loss(std::format("conform could not serve a request: {}", error.what()));
    }
  });
}

struct Connection {
  Socket socket;
  /// What has been received, and not yet used.
  std::string unread;

  /// Waits for more bytes, and holds no buffer meanwhile. False if there will be none.
  Task<bool> receive() {
    error_code error;
    do {
      std::tie(error) = co_await socket.async_wait(Socket::wait_read, awaited);
      error = error ? error : read_waiting();
    } while (error == asio::error::would_block);
    co_return !error;
  }

  error_code read_waiting() {
    std::array<char, std::size_t{256} * 1024> block;  // NOLINT(*-member-init): filled as used
    error_code error;
    unread.append(block.data(), socket.read_some(asio::buffer(block), error));
    return error;
  }

  Task<bool> send(std::string bytes) {
    error_code error;
    for (std::string_view rest = bytes; !rest.empty() && !error;) {
      rest.remove_prefix(socket.write_some(asio::buffer(rest), error));
      if (error == asio::error::would_block) {
        std::tie(error) = co_await socket.async_wait(Socket::wait_write, awaited);
      }
    }
    co_return !error;
  }

  bool peer_has_left() {
    pollfd state{.fd = socket.native_handle(), .events = POLLRDHUP, .revents = 0};
    return poll(&state, 1, 0) > 0;
  }
};

using SharedConnection = std::shared_ptr<Connection>;

/// Where one response goes.
class Outlet {
 public:
  virtual ~Outlet() = default;
  virtual Task<bool> send(const HttpResponse& response, std::size_t piece) = 0;
  virtual bool client_has_left() = 0;
  /// Whether the client has yet to read some of what it was sent.
  virtual bool client_is_behind() { return false; }
};

/// Lets the time pass, unless the client leaves first. Says whether it stayed.
Task<bool> client_stays(Outlet& outlet, std::chrono::microseconds time) {
  constexpr std::chrono::milliseconds look_again{20};
  const auto end = Timer::clock_type::now() + time;
  Timer timer(co_await asio::this_coro::executor);
  while (timer.expiry() < end) {
    timer.expires_at(std::min(end, Timer::clock_type::now() + look_again));
    co_await timer.async_wait(awaited);
    if (outlet.client_has_left()) {
      co_return false;
    }
  }
  co_return true;
}

/// Waits until the client has read what it was sent, unless it leaves first. Says whether it
/// stayed.
Task<bool> client_catches_up(Outlet& outlet) {
  constexpr std::chrono::microseconds longest_wait{5000};
  std::chrono::microseconds wait{200};
  bool stays = true;
  for (; stays && outlet.client_is_behind(); wait = std::min(2 * wait, longest_wait)) {
    stays = co_await client_stays(outlet, wait);
  }
  co_return stays;
}

/// Delivers a response as it asks. False if its message was left without an end.
Task<bool> deliver(HttpResponse response, Outlet& outlet) {
  const auto end = [&](bool taken) {
    if (const auto on_end = std::exchange(response.on_end, nullptr)) {
      on_end(taken && !outlet.client_has_left());
    }
  };
  response.pieces.resize(std::max<std::size_t>(response.pieces.size(), 1));
  bool going = true;
  for (std::size_t piece = 0; going && piece < response.pieces.size(); ++piece) {
    if (const auto wait = piece == 0 ? response.delay : response.pause; wait.count() > 0) {
      going = co_await client_stays(outlet, wait);
    }
    if (going && response.paced && piece > 0) {
      going = co_await client_catches_up(outlet);
    }
    going = going && response.fault != Fault::drop_connection;
    if (piece + 1 == response.pieces.size()) {
      end(going);
    }
    if (going) {
      going = co_await outlet.send(response, piece);
    }
  }
  end(false);
  co_return (going && response.fault == Fault::none);
}

class Http1Outlet final : public Outlet {
 public:
  Http1Outlet(Connection& client, const Http1Exchange& exchange)
      : client_(client), exchange_(exchange) {}

  Task<bool> send(const HttpResponse& response, std::size_t piece) override {
    return client_.send(exchange_.framed(response, piece));
  }
  bool client_has_left() override { return client_.peer_has_left(); }
  bool client_is_behind() override { return peer_has_unread_bytes(client_.socket.native_handle()); }

 private:
  Connection& client_;
  const Http1Exchange& exchange_;
};

/// Reads until the exchange has that part. False if the connection ended first.
Task<bool> read_part(Connection& client, Http1Exchange& exchange,
                     bool (Http1Exchange::*has_part)() const) {
  for (bool open = true; open;) {
    if (!client.unread.empty() && !(exchange.*has_part)()) {
      exchange.read(client.unread);
    }
    if ((exchange.*has_part)()) {
      co_return true;
    }
    open = co_await client.receive();
  }
  co_return false;
}

/// Passes on what one side sends, and then that it has finished.
Task<> pass_on(SharedConnection from, SharedConnection to) {
  for (bool open = true; open;) {
    open = co_await to->send(std::exchange(from->unread, {}));
    if (open) {
      open = co_await from->receive();
    }
  }
  shutdown(to->socket.native_handle(), SHUT_WR);
}

Task<> serve_relay(SharedConnection client, Relay relay, const HttpService& service) {
  const Executor executor = client->socket.get_executor();
  const auto server = std::make_shared<Connection>(Socket(executor));
  tcp::resolver::rebind_executor<Executor>::other resolver(executor);
  auto [error, addresses] = co_await resolver.async_resolve(relay.host, relay.port, awaited);
  for (const auto& address : addresses) {
    server->socket = Socket(executor);
    std::tie(error) = co_await server->socket.async_connect(address.endpoint(), awaited);
    if (!error) {
      server->socket.non_blocking(true);
      server->socket.set_option(tcp::no_delay(true), error);
      server->unread = std::move(relay.to_client);
      client->unread.insert(0, relay.to_server);
      spawn(executor, pass_on(server, client), service);
      co_await pass_on(client, server);
      co_return;
    }
  }
  const std::string answer = std::format(
      "HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\n\r\nconform: cannot reach {}: {}\n",
      relay.host, error.message());
  co_await client->send(answer);
}

/// Serves one request, and says whether another may follow.
Task<bool> serve_http1(SharedConnection client, const HttpService& service) {
  Http1Exchange exchange;
  HttpRequest& request = exchange.request();
  if (const bool begun = co_await read_part(*client, exchange, &Http1Exchange::has_head); !begun) {
    co_return false;
  }
  if (auto relay =
          service.relay && request.unreadable.empty() ? service.relay(request) : std::nullopt) {
    co_await serve_relay(client, std::move(*relay), service);
    co_return false;
  }
  if (absl::EqualsIgnoreCase(request.header("expect"), "100-continue")) {
    co_await client->send("HTTP/1.1 100 Continue\r\n\r\n");
  }
  const bool whole = co_await read_part(*client, exchange, &Http1Exchange::has_body);
  request.finish(whole);
  Http1Outlet outlet(*client, exchange);
  const bool ended = co_await deliver(service.answer(std::move(request)), outlet);
  // A client that sends its requests ahead, and leaves without the answers, has still sent them.
  co_return (exchange.keeps_alive() && (ended || client->peer_has_left()));
}

/// What the tasks of an HTTP/2 connection share: one reads, and one delivers each response.
struct Http2Connection {
  SharedConnection client;
  Http2Streams streams;
  bool is_sending = false;

  Task<> flush() {
    if (!std::exchange(is_sending, true)) {
      for (std::string bytes; !(bytes = streams.take_output()).empty();) {
        co_await client->send(std::move(bytes));
      }
      is_sending = false;
    }
  }
};

class Http2Outlet final : public Outlet {
 public:
  Http2Outlet(Http2Connection& connection, int stream) : connection_(connection), stream_(stream) {}

  Task<bool> send(const HttpResponse& response, std::size_t piece) override {
    const bool is_open = !client_has_left();
    connection_.streams.write(stream_, response, piece);
    co_await connection_.flush();
    co_return is_open;
  }
  bool client_has_left() override { return !connection_.streams.is_open(stream_); }

 private:
  Http2Connection& connection_;
  int stream_;
};

Task<> serve_stream(std::shared_ptr<Http2Connection> connection, int stream,
                    HttpResponse response) {
  Http2Outlet outlet(*connection, stream);
  const bool ended = co_await deliver(std::move(response), outlet);
  if (!ended && !outlet.client_has_left()) {
    connection->streams.reset(stream);
    co_await connection->flush();
  }
}

Task<> serve_http2(SharedConnection client, const HttpService& service) {
  const auto connection = std::make_shared<Http2Connection>(client);
  const auto answer_requests = [&] {
    for (auto& [stream, request] : connection->streams.take_requests()) {
      spawn(client->socket.get_executor(),
            serve_stream(connection, stream, service.answer(std::move(request))), service);
    }
  };
  for (bool open = true; open;) {
    connection->streams.read(std::exchange(client->unread, {}));
    answer_requests();
    co_await connection->flush();
    open = co_await client->receive();
  }
  connection->streams.close();
  answer_requests();
}

Task<> serve(SharedConnection client, const HttpService& service) {
  client->socket.non_blocking(true);
  bool open = true;
  while (open && http2_greeting.starts_with(client->unread)) {
    open = co_await client->receive();
  }
  // Before 1.48, Go's gRPC exporter takes the endpoint's path for part of its host. It then asks
  // its proxy, which is this server, for a tunnel to no host at all. The endpoint is here too.
  if (client->unread.starts_with("CONNECT  HTTP/1.1\r\n") && client->unread.ends_with("\r\n\r\n")) {
    client->unread.clear();
    co_await client->send("HTTP/1.1 200 OK\r\n\r\n");
    co_await serve(client, service);
    co_return;
  }
  if (client->unread.starts_with(http2_greeting)) {
    co_await serve_http2(client, service);
    co_return;
  }
  while (open) {
    open = co_await serve_http1(client, service);
  }
}

/// Raises this process's limit on descriptors as far as it may, and says whether that is higher.
/// It is done only on demand, since children inherit the limit.
bool allow_more_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::exchange(limit.rlim_cur, limit.rlim_max) < limit.rlim_max &&
         setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

}  // namespace

class HttpServer::Listener {
 public:
  explicit Listener(HttpService service) : service_(std::move(service)) {
    // Asio's own sockets would stay open in child processes.
    const int descriptor = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot listen on 127.0.0.1");
    }
    acceptor_.assign(tcp::v4(), descriptor);
    acceptor_.set_option(tcp::no_delay(true));  // Each connection inherits it.
    acceptor_.bind({asio::ip::address_v4::loopback(), 0});
    acceptor_.listen(std::numeric_limits<std::uint16_t>::max());
    spawn(context_.get_executor(), accept(), service_);
    start();
  }

  ~Listener() { stop(); }

  [[nodiscard]] int port() const { return acceptor_.local_endpoint().port(); }

  void catch_up() {
    // Only a sender that outlives its command can keep the server busy for so long.
    const auto deadline = Timer::clock_type::now() + std::chrono::seconds(10);
    stop();
    context_.restart();
    while (context_.poll_one() > 0) {
      if (Timer::clock_type::now() > deadline) {
        service_.note_loss("requests were still arriving 10 s after the end");
        break;
      }
    }
    start();
  }

 private:
  void start() {
    thread_ = std::thread([this] { context_.run(); });
  }

  void stop() {
    context_.stop();
    if (thread_.joinable()) {
      thread_.join();
    }
  }

  Task<> accept() {
    Timer timer(context_);
    while (true) {
      const int descriptor = accept4(acceptor_.native_handle(), nullptr, nullptr, SOCK_CLOEXEC);
      const int error = errno;
      if (descriptor >= 0) {
        auto client = std::make_shared<Connection>(Socket(context_, tcp::v4(), descriptor));
        spawn(context_.get_executor(), serve(std::move(client), service_), service_);
      } else if (error == EAGAIN || error == EINTR || error == ECONNABORTED) {
        co_await acceptor_.async_wait(Socket::wait_read, awaited);
      } else if (error != EMFILE || !allow_more_descriptors()) {
        service_.note_loss(std::format(
            "conform could not take a connection ({}), so exports may be lost; raise `ulimit -n`",
            std::strerror(error)));
        timer.expires_after(std::chrono::milliseconds(10));
        co_await timer.async_wait(awaited);
      }
    }
  }

  HttpService service_;
  asio::io_context context_{1};
  tcp::acceptor::rebind_executor<Executor>::other acceptor_{context_};
  std::thread thread_;
};

HttpServer::HttpServer(HttpService service)
    : listener_(std::make_unique<Listener>(std::move(service))),
      origin_(std::format("http://127.0.0.1:{}", listener_->port())) {}

HttpServer::~HttpServer() = default;

void HttpServer::catch_up() {
  listener_->catch_up();
}

}  // namespace conform
