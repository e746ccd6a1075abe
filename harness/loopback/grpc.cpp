#include "harness/loopback/grpc.hpp"

#include <cstddef>

#include <re2/re2.h>

namespace conform {
namespace {

/// Before each message: a byte that says whether it is compressed, and four with its length.
constexpr std::size_t grpc_prefix_bytes = 5;

bool is_one_message(std::string_view body) {
  if (body.size() < grpc_prefix_bytes) {
    return false;
  }
  std::size_t length = 0;
  for (const char byte : body.substr(1, grpc_prefix_bytes - 1)) {
    length = length << 8U | static_cast<unsigned char>(byte);
  }
  return length == body.size() - grpc_prefix_bytes;
}

}  // namespace

bool is_grpc_call(const HttpRequest& request) {
  const std::string_view type = request.header("content-type");
  return type == "application/grpc" || type.starts_with("application/grpc+");
}

HttpRequest export_in(HttpRequest call, std::string_view base) {
  static const RE2 otlp_method(
      R"(/opentelemetry\.proto\.collector\.(trace|logs|metrics)\.v1\.\w+Service/Export)");
  std::string signal;
  if (!call.unreadable.empty()) {
    return call;
  }
  if (!RE2::FullMatch(call.target, otlp_method, &signal)) {
    call.unreadable = "over gRPC, conform takes only OTLP traces, logs and metrics";
  } else if (!is_one_message(call.body)) {
    call.unreadable = "its body is not one gRPC message";
  } else {
    const bool compressed = call.body.front() != 0;
    call.body.erase(0, grpc_prefix_bytes);
    call.inflate(compressed ? call.header("grpc-encoding") : "");
    call.target = std::string(base) + "/v1/" + (signal == "trace" ? "traces" : signal);
    call.headers = {{"content-type", "application/x-protobuf"}};
  }
  return call;
}

HttpResponse grpc_answer(const HttpResponse& answer) {
  HttpResponse response{.content_type = "application/grpc"};
  if (answer.status == 200) {
    response.pieces = {std::string(grpc_prefix_bytes, '\0')};
    response.trailers = {{"grpc-status", "0"}};
  } else {
    // INVALID_ARGUMENT, which no exporter retries.
    response.trailers = {{"grpc-status", "3"},
                         {"grpc-message", "conform refused this export; its report says why"}};
  }
  return response;
}

}  // namespace conform
