#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "adapter/protocol/json.hpp"
#include "harness/mock/model_call.hpp"

namespace conform {

/// HTTP headers in order, repeats included.
using Headers = std::vector<std::pair<std::string, std::string>>;

/// One request to a mock provider, with the answer that it got.
struct Exchange {
  std::string provider;
  std::string method;
  /// The path and query, below the provider's base URL.
  std::string path;
  /// Where the request would have gone without the mock: the fixture's base URL, then `path`.
  std::string url;
  /// Names are in lower case.
  Headers headers;
  /// The body as sent, after undoing any transfer and content encoding.
  std::string bytes;
  /// The position of the answer in the provider's script. None if the script had no reply for
  /// this request, which fails the case unless the mock improvised one.
  std::optional<std::size_t> reply_index;
  bool improvised = false;
  /// 0 if the connection was dropped instead.
  int response_status = 0;
  /// The JSON body, a raw body as a string, or a stream as the list of its events' data. It is
  /// not kept for an improvised reply.
  Json response_body;
  /// None if the request was not for a model of an API that the mock knows.
  std::optional<ModelCall> call;
  /// Its saved run, where several files were read. It points into the list of those.
  std::string_view source;
};

/// `{provider, method, url, path, headers, body, bytes, repeated_member, reply_index, improvised,
/// response: {status, body}}`. A header that came twice is a list of its values. `body` is null if
/// `bytes` is not JSON. `repeated_member` is the first name that an object of the body has twice,
/// or null. In `bytes`, each byte that is not UTF-8 reads as U+FFFD.
Json exchange_view(const Exchange& exchange);

}  // namespace conform
