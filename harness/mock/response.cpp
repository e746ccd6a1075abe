#include "harness/mock/response.hpp"

#include <absl/strings/ascii.h>

namespace conform {

Headers headers_to_send(const HttpResponse& response) {
  Headers headers;
  bool needs_type = !response.content_type.empty();
  for (const auto& [name, value] : response.headers) {
    const std::string lower = absl::AsciiStrToLower(name);
    needs_type = needs_type && lower != "content-type";
    if (lower != "content-length" && lower != "transfer-encoding" &&
        (name + value).find_first_of("\r\n") == std::string::npos) {
      headers.emplace_back(name, value);
    }
  }
  if (needs_type) {
    headers.emplace_back("Content-Type", response.content_type);
  }
  return headers;
}

}  // namespace conform
