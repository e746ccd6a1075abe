#include "harness/loopback/delivery.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace conform::serving {
namespace {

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

}  // namespace

Task<bool> deliver(HttpResponse response, Outlet& outlet) {
  const auto end = [&](bool taken) {
    if (const auto on_end = std::exchange(response.on_end, nullptr)) {
      on_end(taken);
    }
  };
  response.pieces.resize(std::max<std::size_t>(response.pieces.size(), 1));
  bool going = true;
  for (std::size_t piece = 0; going && piece < response.pieces.size(); ++piece) {
    const auto wait = piece == 0 ? response.delay : response.pause;
    if (wait.count() > 0) {
      going = co_await client_stays(outlet, wait);
    }
    if (going && response.paced && piece > 0) {
      going = co_await client_catches_up(outlet);
    }
    going = going && response.fault != Fault::drop_connection;
    if (piece + 1 == response.pieces.size()) {
      // A wait ends with a look at the client.
      end(going && (wait.count() > 0 || !outlet.client_has_left()));
    }
    if (going) {
      going = co_await outlet.send(response, piece);
    }
  }
  end(false);
  co_return (going && response.fault == Fault::none);
}

}  // namespace conform::serving
