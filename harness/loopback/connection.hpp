#pragma once

#include <array>
#include <format>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>

// conda-forge's jemalloc replaces `free` but not `aligned_alloc`, so the two must not meet.
#define BOOST_ASIO_DISABLE_STD_ALIGNED_ALLOC

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <poll.h>

#include "harness/loopback/http_server.hpp"

/// The insides of HttpServer, which run as coroutines on its one thread.
namespace conform::serving {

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
inline constexpr auto awaited = asio::as_tuple(asio::use_awaitable_t<Executor>());

/// Runs a task beside the others. Whatever it throws may have cost a request.
inline void spawn(const Executor& executor, Task<> task, const HttpService& service) {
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
  /// Why nothing more can be received, once that is so.
  error_code ended_by;

  /// Waits for more bytes, and holds no buffer meanwhile. False if there will be none.
  Task<bool> receive() {
    while (!ended_by) {
      auto [error] = co_await socket.async_wait(Socket::wait_read, awaited);
      error = error ? error : read_waiting();
      if (!error) {
        co_return true;
      }
      ended_by = error == asio::error::would_block ? error_code() : error;
    }
    co_return false;
  }

  /// Waits until the peer sends more or leaves. A socket that is closed with bytes unread resets
  /// its connection, and so does one that is sent more after it was closed.
  Task<bool> peer_leaves_bytes_unread() {
    if (unread.empty()) {
      co_await receive();
    }
    pollfd state{.fd = socket.native_handle(), .events = 0, .revents = 0};
    co_return ended_by == asio::error::connection_reset ||
        (poll(&state, 1, 0) > 0 && (state.revents & POLLERR) != 0);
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

}  // namespace conform::serving
