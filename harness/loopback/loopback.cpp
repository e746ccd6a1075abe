#include "harness/loopback/loopback.hpp"

#include <algorithm>
#include <format>
#include <functional>
#include <mutex>
#include <random>
#include <set>
#include <utility>

#include <absl/strings/strip.h>

#include "harness/loopback/grpc.hpp"
#include "harness/loopback/http_server.hpp"
#include "harness/loopback/receiver.hpp"

namespace conform {
namespace {

/// 128 bits from the system's source of entropy, in hex.
std::string fresh_nonce() {
  std::random_device entropy("/dev/urandom");
  return std::format("{:08x}{:08x}{:08x}{:08x}", entropy(), entropy(), entropy(), entropy());
}

/// The answer to a request for a session that has ended. Exporters do not retry it.
HttpResponse session_gone() {
  return {.status = 410,
          .content_type = "application/json",
          .pieces = {R"({"message":"conform: no running case has this URL"})"}};
}

}  // namespace

struct Loopback::State {
  explicit State(std::optional<Proxy> given) : proxy(std::move(given)) {}

  HttpResponse answer(HttpRequest request) {
    const std::scoped_lock lock(mutex);
    if (proxy && is_proxy_request(request)) {
      return proxy->refuse(request);
    }
    return is_grpc_call(request) ? grpc_answer(answer_session(grpc_export(std::move(request))))
                                 : answer_session(std::move(request));
  }

  HttpResponse answer_session(HttpRequest request) {
    const std::string start = request.target.substr(0, request.target.find('/', 1));
    if (!receiver || ended.contains(start)) {
      return session_gone();
    }
    if (start != prefix) {
      return receiver->answer_stray(request);
    }
    request.target.erase(0, prefix.size());
    return receiver->answer(std::move(request));
  }

  /// A gRPC client ignores the path of its URL, so a header has it. A command's server, which has a
  /// proxy and one session in all, can do without.
  [[nodiscard]] HttpRequest grpc_export(HttpRequest call) const {
    std::string base = prefix + "/otlp/private";
    std::string_view given = call.header("conform-endpoint");
    if (absl::ConsumePrefix(&given, http.origin())) {
      base = given;
    } else if (!proxy) {
      call.unreadable =
          "gRPC cannot tell one case from the next without the header `conform-endpoint: "
          "<loopback>/otlp/private`, or `/otlp/global` for the global provider";
    }
    call = export_in(std::move(call), base);
    if (!call.unreadable.empty()) {
      call.target.insert(0, base.substr(0, base.find('/', 1)));
    }
    return call;
  }

  [[nodiscard]] std::optional<Relay> relay(const HttpRequest& head) const {
    return proxy && is_proxy_request(head) ? proxy->relay(head) : std::nullopt;
  }

  void note_loss(const std::string& sentence) {
    const std::scoped_lock lock(mutex);
    if (receiver) {
      receiver->note_loss(sentence);
    }
  }

  std::optional<Receiver> end_session() {
    const std::scoped_lock lock(mutex);
    ended.insert(prefix);
    return std::exchange(receiver, std::nullopt);
  }

  std::mutex mutex;
  std::optional<Proxy> proxy;
  /// The open session, and the first segment of its path, with the slash.
  std::optional<Receiver> receiver;
  std::string prefix;
  std::set<std::string> ended;
  /// Last, so that its thread has ended before the rest is destroyed.
  HttpServer http{{.answer = std::bind_front(&State::answer, this),
                   .note_loss = std::bind_front(&State::note_loss, this),
                   .relay = std::bind_front(&State::relay, this)}};
};

Loopback::Loopback(std::optional<Proxy> proxy)
    : state_(std::make_unique<State>(std::move(proxy))) {}

Loopback::~Loopback() = default;

std::vector<std::string> Loopback::refusals() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->proxy ? state_->proxy->refusals() : std::vector<std::string>();
}

Session::Session(Loopback& loopback, MockScript script) : server_(*loopback.state_) {
  const std::scoped_lock lock(server_.mutex);
  server_.prefix = "/" + fresh_nonce();
  server_.receiver.emplace(std::move(script));
  url_ = server_.http.origin() + server_.prefix;
}

Session::~Session() {
  server_.end_session();
}

Capture Session::finish() {
  server_.http.catch_up();
  return server_.end_session().value().finish();
}

}  // namespace conform
