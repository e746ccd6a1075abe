#include "harness/loopback/http_server.hpp"

#include <atomic>
#include <future>
#include <thread>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "harness/loopback/raw_client_test.hpp"

namespace conform {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::EndsWith;
using Catch::Matchers::StartsWith;

HttpResponse echo_request(const HttpRequest& request) {
  return {.pieces = {request.target + request.body + request.unreadable}};
}

TEST_CASE("a response comes late and in pieces, and its handler learns that all was taken") {
  std::promise<bool> taken;
  HttpServer server({.answer = [&](const HttpRequest&) {
    return HttpResponse{.pieces = {"a", "b"}, .delay = 5ms, .pause = 5ms, .on_end = [&](bool all) {
                          taken.set_value(all);
                        }};
  }});
  const RawClient client(server.origin());
  const auto began = std::chrono::steady_clock::now();
  client.send("GET", "/", "\r\n");
  CHECK_THAT(client.read_to_end(), EndsWith("\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\n\r\n"));
  CHECK(std::chrono::steady_clock::now() - began >= 10ms);
  CHECK(taken.get_future().get());
}

TEST_CASE("a pause holds up no other request, and ends when its client leaves") {
  std::promise<bool> taken;
  HttpServer server({.answer = [&](const HttpRequest& request) {
    return request.target != "/slow"
               ? echo_request(request)
               : HttpResponse{.pieces = {"a", "b"}, .pause = 1h, .on_end = [&](bool all) {
                                taken.set_value(all);
                              }};
  }});
  {
    const RawClient slow(server.origin());
    slow.send("GET", "/slow", "\r\n");
    CHECK_THAT(slow.read_some(), EndsWith("1\r\na\r\n"));
    const RawClient quick(server.origin());
    quick.send("GET", "/quick", "\r\n");
    CHECK_THAT(quick.read_to_end(), EndsWith("/quick"));
  }
  CHECK_FALSE(taken.get_future().get());
}

TEST_CASE("a paced response is not taken by a client that stops reading, however late it leaves") {
  const bool reads_all = GENERATE(false, true);
  std::promise<bool> taken;
  HttpServer server({.answer = [&](const HttpRequest&) {
    return HttpResponse{.pieces = {"a", "b", "c"}, .paced = true, .on_end = [&](bool all) {
                          taken.set_value(all);
                        }};
  }});
  {
    const RawClient client(server.origin());
    client.send("GET", "/", "\r\n");
    std::this_thread::sleep_for(20ms);
    CHECK_THAT(reads_all ? client.read_to_end() : client.read_some(),
               ContainsSubstring("1\r\na\r\n"));
    std::this_thread::sleep_for(20ms);
  }
  CHECK(taken.get_future().get() == reads_all);
}

TEST_CASE("requests may be sent ahead, wait for 100 Continue, or be no HTTP at all") {
  HttpServer server({.answer = echo_request});
  const RawClient ahead(server.origin());
  ahead.send("POST /a HTTP/1.1\r\nContent-Length: 1\r\n\r\n1GET /b HTTP/1.0\r\n\r\n");
  CHECK_THAT(ahead.read_to_end(), ContainsSubstring("/a1HTTP/1.1 200") && EndsWith("/b"));

  const RawClient polite(server.origin());
  polite.send("POST", "/c", "Expect: 100-continue\r\nContent-Length: 1\r\n\r\n");
  CHECK_THAT(polite.read_some(), StartsWith("HTTP/1.1 100"));
  polite.send("3");
  CHECK_THAT(polite.read_to_end(), EndsWith("/c3"));

  const RawClient encrypted(server.origin());
  encrypted.send("\x16\x03\x01");
  CHECK_THAT(encrypted.read_to_end(), ContainsSubstring("not plain HTTP"));
}

TEST_CASE("catching up handles the requests of clients that did not wait for an answer") {
  std::atomic<int> handled = 0;
  HttpServer server({.answer = [&](const HttpRequest& request) {
    handled += request.body == "1" ? 1 : 0;
    return HttpResponse{};
  }});
  for (int client = 0; client < 200; ++client) {
    RawClient(server.origin()).send("POST", "/", "Content-Length: 1\r\n\r\n1");
  }
  server.catch_up();
  CHECK(handled == 200);
}

}  // namespace
}  // namespace conform
