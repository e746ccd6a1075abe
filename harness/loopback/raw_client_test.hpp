#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <format>
#include <string>
#include <string_view>

#include <arpa/inet.h>
#include <catch2/catch_test_macros.hpp>
#include <sys/socket.h>

#include "harness/process/descriptor.hpp"

namespace conform {

/// A connection to a URL on 127.0.0.1 that sends exactly the bytes it is given.
class RawClient {
 public:
  explicit RawClient(const std::string& url)
      : socket_(::socket(AF_INET, SOCK_STREAM, 0)),
        prefix_(url.substr(std::min(url.find('/', url.rfind(':')), url.size()))) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port = htons(static_cast<std::uint16_t>(std::stoi(url.substr(url.rfind(':') + 1))));
    REQUIRE(::connect(socket_.number(), reinterpret_cast<sockaddr*>(&address), sizeof address) ==
            0);
  }

  void send(std::string_view bytes) const {
    REQUIRE(::send(socket_.number(), bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  }

  /// The connection's last request, for a path below the URL.
  void send(std::string_view method, std::string_view path, std::string_view rest) const {
    send(std::format("{} {}{} HTTP/1.1\r\nConnection: close\r\n{}", method, prefix_, path, rest));
  }

  /// Nothing, once the server has closed the connection.
  [[nodiscard]] std::string read_some() const {
    std::array<char, 4096> piece{};
    const ssize_t size = ::recv(socket_.number(), piece.data(), piece.size(), 0);
    return {piece.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
  }

  [[nodiscard]] std::string read_to_end() const {
    std::string bytes;
    for (std::string piece; !(piece = read_some()).empty();) {
      bytes += piece;
    }
    return bytes;
  }

 private:
  Descriptor socket_;
  std::string prefix_;
};

}  // namespace conform
