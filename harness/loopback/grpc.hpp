#pragma once

#include <string_view>

#include "harness/loopback/http_request.hpp"
#include "harness/mock/response.hpp"

namespace conform {

bool is_grpc_call(const HttpRequest& request);

/// The OTLP/HTTP request, below the path `base`, that carries the same export as a gRPC call. Any
/// other call comes back as `unreadable`.
HttpRequest export_in(HttpRequest call, std::string_view base = "/otlp/private");

/// The gRPC form of the answer to such a request.
HttpResponse grpc_answer(const HttpResponse& answer);

}  // namespace conform
