#include "harness/loopback/grpc.hpp"

#include <catch2/catch_test_macros.hpp>

namespace conform {
namespace {

using namespace std::string_literals;

HttpRequest grpc_call(const std::string& service, std::string body) {
  return {.method = "POST",
          .target = "/opentelemetry.proto.collector." + service + "/Export",
          .headers = {{"content-type", "application/grpc"}, {"grpc-encoding", "snappy"}},
          .body = std::move(body)};
}

TEST_CASE("a gRPC export is the HTTP export of its one message") {
  const HttpRequest request = export_in(grpc_call("trace.v1.TraceService", "\0\0\0\0\2hi"s));
  CHECK(request.target == "/otlp/private/v1/traces");
  CHECK(request.body == "hi");
  CHECK(request.unreadable.empty());
}

TEST_CASE("a call that is cut, doubled, unknown or oddly compressed is unreadable") {
  for (const std::string& body :
       {""s, "\0\0\0\0\3hi"s, "\0\0\0\0\1h\0\0\0\0\1i"s, "\1\0\0\0\2hi"s}) {
    CHECK_FALSE(export_in(grpc_call("logs.v1.LogsService", body)).unreadable.empty());
  }
  CHECK_FALSE(
      export_in(grpc_call("profiles.v1.ProfilesService", "\0\0\0\0\0"s)).unreadable.empty());
}

}  // namespace
}  // namespace conform
