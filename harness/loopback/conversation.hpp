#pragma once

#include "harness/loopback/connection.hpp"

namespace conform::serving {

/// Serves one connection to its end: as HTTP/1.1, as HTTP/2, or by relaying it.
Task<> serve(SharedConnection client, const HttpService& service);

}  // namespace conform::serving
