#pragma once

#include <cstddef>

#include "harness/loopback/connection.hpp"
#include "harness/mock/response.hpp"

namespace conform::serving {

/// Where one response goes.
class Outlet {
 public:
  virtual ~Outlet() = default;
  virtual Task<bool> send(const HttpResponse& response, std::size_t piece) = 0;
  virtual bool client_has_left() = 0;
  /// Whether the client has yet to read some of what it was sent.
  virtual bool client_is_behind() { return false; }
};

/// Delivers a response with the delays and the fault that it asks for. False if its message was
/// left without an end.
Task<bool> deliver(HttpResponse response, Outlet& outlet);

}  // namespace conform::serving
