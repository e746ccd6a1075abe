#include "harness/loopback/conversation.hpp"

#include <format>
#include <utility>

#include <absl/strings/match.h>
#include <sys/socket.h>

#include "harness/loopback/delivery.hpp"
#include "harness/loopback/http1.hpp"
#include "harness/loopback/http2.hpp"
#include "harness/loopback/peer_socket.hpp"

namespace conform::serving {
namespace {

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
      server->socket.set_option(tcp::no_delay(true));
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
  HttpResponse response = service.answer(std::move(request));
  const auto on_end_unread = std::move(response.on_end_unread);
  const bool ended = co_await deliver(std::move(response), outlet);
  if (ended && on_end_unread) {
    if (!exchange.keeps_alive()) {
      shutdown(client->socket.native_handle(), SHUT_WR);
    }
    if (const bool unread = co_await client->peer_leaves_bytes_unread(); unread) {
      on_end_unread();
    }
  }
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

}  // namespace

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

}  // namespace conform::serving
