#include "harness/loopback/http1.hpp"

#include <cstdint>
#include <format>

#include <absl/strings/str_cat.h>
#include <boost/beast/http/parser.hpp>

namespace conform {
namespace {

namespace http = boost::beast::http;
using boost::system::error_code;

/// Beast keeps the length of a header in 16 bits.
constexpr std::uint32_t max_head_bytes = 65000;

/// A body type for Beast, which reads straight into an HttpRequest.
struct RequestBody {
  using value_type = HttpRequest;

  struct reader {
    HttpRequest& request;

    reader(auto& /*head*/, HttpRequest& into) : request(into) {}
    void init(const auto& /*length*/, error_code& error) { error = {}; }
    void finish(error_code& error) { error = {}; }
    std::size_t put(boost::asio::const_buffer bytes, error_code& error) {
      error = {};
      request.add_to_body({static_cast<const char*>(bytes.data()), bytes.size()});
      return bytes.size();
    }
  };
};

std::string head_of(const HttpResponse& response) {
  const auto status = http::int_to_status(static_cast<unsigned>(response.status));
  std::string head = absl::StrCat("HTTP/1.1 ", response.status, " ",
                                  std::string_view(http::obsolete_reason(status)), "\r\n");
  for (const auto& [name, value] : headers_to_send(response)) {
    absl::StrAppend(&head, name, ": ", value, "\r\n");
  }
  return head;
}

}  // namespace

struct Http1Exchange::Parser : http::request_parser<RequestBody> {
  bool failed = false;
};

Http1Exchange::Http1Exchange() : parser_(std::make_unique<Parser>()) {
  parser_->header_limit(max_head_bytes);
  parser_->body_limit(boost::none);
}

Http1Exchange::~Http1Exchange() = default;

void Http1Exchange::read(std::string& bytes) {
  const bool had_head = has_head();
  error_code error;
  parser_->eager(had_head);
  bytes.erase(0, parser_->put(boost::asio::const_buffer(bytes.data(), bytes.size()), error));
  if (error && error != http::error::need_more) {
    parser_->failed = true;
    request().unreadable = std::format("it is not plain HTTP ({})", error.message());
  }
  if (!had_head && has_head()) {
    request().method = parser_->get().method_string();
    request().target = parser_->get().target();
    for (const auto& field : parser_->get()) {
      request().add_header(field.name_string(), field.value());
    }
  }
}

bool Http1Exchange::has_head() const {
  return parser_->failed || parser_->is_header_done();
}

bool Http1Exchange::has_body() const {
  return parser_->failed || parser_->is_done();
}

HttpRequest& Http1Exchange::request() {
  return parser_->get().body();
}

bool Http1Exchange::keeps_alive() const {
  return !parser_->failed && parser_->is_done() && parser_->keep_alive();
}

std::string Http1Exchange::framed(const HttpResponse& response, std::size_t piece) const {
  const std::string& text = response.pieces[piece];
  const bool whole = response.fault == Fault::none;
  std::string bytes;
  if (piece == 0) {
    bytes = head_of(response) + (keeps_alive() ? "" : "Connection: close\r\n");
  }
  if (response.status == 204 || response.status == 304 ||
      parser_->get().method() == http::verb::head) {
    return piece == 0 ? bytes + "\r\n" : bytes;
  }
  if (whole && response.pieces.size() == 1) {
    return absl::StrCat(bytes, "Content-Length: ", text.size(), "\r\n\r\n", text);
  }
  bytes += piece == 0 ? "Transfer-Encoding: chunked\r\n\r\n" : "";
  bytes += text.empty() ? "" : std::format("{:x}\r\n{}\r\n", text.size(), text);
  bytes += whole && piece + 1 == response.pieces.size() ? "0\r\n\r\n" : "";
  return bytes;
}

}  // namespace conform
