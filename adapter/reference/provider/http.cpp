#include "adapter/reference/provider/http.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <stdexcept>

#include <httplib.h>
#include <re2/re2.h>

namespace conform::provider {

namespace {

/// The calling thread's connection, which outlives a plan so that a run opens only one.
httplib::ClientImpl& connection_to(int port) {
  thread_local std::optional<httplib::ClientImpl> client;
  if (!client || client->port() != port) {
    client.emplace("127.0.0.1", port);
    client->set_keep_alive(true);
    // Without this, each exchange stalls 40 ms on a delayed acknowledgement.
    client->set_tcp_nodelay(true);
    client->set_path_encode(false);
  }
  return *client;
}

}  // namespace

std::string HttpReply::header(std::string_view name) const {
  const auto same_letter = [](unsigned char left, unsigned char right) {
    return std::tolower(left) == std::tolower(right);
  };
  for (const auto& [key, value] : headers) {
    if (std::ranges::equal(key, name, same_letter)) {
      return value;
    }
  }
  return {};
}

HttpReply send(const HttpRequest& request) {
  static const RE2 loopback_url(R"(http://127\.0\.0\.1:(\d{1,5})(/.*))");
  int port = 0;
  httplib::Request outgoing;
  if (!RE2::FullMatch(request.url, loopback_url, &port, &outgoing.path)) {
    throw std::invalid_argument("the reference engine calls only http://127.0.0.1:PORT, not " +
                                request.url);
  }

  HttpReply reply;
  outgoing.method = request.method;
  outgoing.headers.insert(request.headers.begin(), request.headers.end());
  if (request.method != "GET") {
    outgoing.set_header("Content-Type", request.content_type);
    outgoing.body = request.body;
  }
  // The two callbacks keep what arrived of a reply whose connection then drops.
  outgoing.response_handler = [&reply](const httplib::Response& head) {
    reply.status = head.status;
    reply.headers.assign(head.headers.begin(), head.headers.end());
    return true;
  };
  outgoing.content_receiver = [&reply](const char* data, size_t size, size_t, size_t) {
    reply.body.append(data, size);
    return true;
  };
  if (const auto result = connection_to(port).send(outgoing)) {
    reply.status = result->status;
  } else {
    reply.fault = httplib::to_string(result.error());
  }
  return reply;
}

}  // namespace conform::provider
