#pragma once

#include <string>

#include "adapter/protocol/json.hpp"
#include "adapter/reference/llm/request.hpp"

namespace conform::llm {

/// The Response of llm-provider §6.
struct Response {
  Message message;
  std::string finish_reason;
  Json usage;
  Json raw;
  Json parsed;
  /// As the provider reported them, or null.
  Json id;
  Json model;
};

/// A usage record from wire values, of which a malformed one is not reported.
Json usage_record(const Json& prompt, const Json& completion, const Json& total,
                  const Json& cached = nullptr);

/// Gives a response that was cut short its empty content. Raises `provider_invalid_response` for
/// any other empty one, and for a tool call that the request's tools do not allow.
void settle_response(Response& response, const Request& request);

Json to_record(const Response& response);

}  // namespace conform::llm
