#include "harness/loopback/loopback.hpp"

#include <format>
#include <functional>
#include <map>
#include <mutex>
#include <random>

#include "harness/loopback/http_server.hpp"
#include "harness/loopback/receiver.hpp"

namespace conform {
namespace {

/// 128 bits from the system's source of entropy, in hex.
std::string fresh_nonce() {
  std::random_device entropy("/dev/urandom");
  return std::format("{:08x}{:08x}{:08x}{:08x}", entropy(), entropy(), entropy(), entropy());
}

}  // namespace

struct Loopback::State {
  HttpResponse answer(HttpRequest request) {
    const std::size_t nonce_end = std::min(request.target.find('/', 1), request.target.size());
    std::shared_ptr<Receiver> receiver;
    {
      const std::scoped_lock lock(mutex);
      const auto found = sessions.find(request.target.substr(0, nonce_end));
      if (found == sessions.end()) {
        return session_gone();
      }
      receiver = found->second;
    }
    request.target.erase(0, nonce_end);
    return receiver->answer(std::move(request));
  }

  void note_loss(const std::string& sentence) {
    const std::scoped_lock lock(mutex);
    for (const auto& [prefix, receiver] : sessions) {
      receiver->note_loss(sentence);
    }
  }

  std::mutex mutex;
  /// By the first segment of the path, with its slash.
  std::map<std::string, std::shared_ptr<Receiver>> sessions;
  /// Last, so that its thread has ended before the rest is destroyed.
  HttpServer http{{.answer = std::bind_front(&State::answer, this),
                   .note_loss = std::bind_front(&State::note_loss, this)}};
};

Loopback::Loopback() : state_(std::make_unique<State>()) {}

Loopback::~Loopback() = default;

Session::Session(Loopback& loopback, MockScript script)
    : server_(*loopback.state_),
      prefix_("/" + fresh_nonce()),
      url_(server_.http.origin() + prefix_),
      receiver_(std::make_shared<Receiver>(std::move(script))) {
  const std::scoped_lock lock(server_.mutex);
  server_.sessions.emplace(prefix_, receiver_);
}

Session::~Session() {
  const std::scoped_lock lock(server_.mutex);
  server_.sessions.erase(prefix_);
}

Capture Session::finish() {
  server_.http.catch_up();
  return receiver_->finish();
}

}  // namespace conform
