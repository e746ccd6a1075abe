#include "harness/loopback/http_server.hpp"

#include <cerrno>
#include <chrono>
#include <cstring>
#include <format>
#include <limits>
#include <system_error>
#include <thread>

#include <sys/resource.h>
#include <sys/socket.h>

#include "harness/loopback/conversation.hpp"

namespace conform {
namespace {

using namespace serving;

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
