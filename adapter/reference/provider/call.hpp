#pragma once

#include <string>
#include <string_view>

#include "adapter/reference/provider/http.hpp"
#include "adapter/reference/runtime/context.hpp"

namespace conform::provider {

/// The entry of the plan's `providers` that a step names. Throws `PlanError` if there is none.
const Json& provider_of(const Json& step, const reference::Context& context);

/// The URL of `path` below a provider's base URL, which is always on the loopback server.
std::string url_of(const Json& provider, std::string_view path, const reference::Context& context);

/// Makes the exchange at once, in scheduler order, and then sleeps for 1 ms of virtual time.
reference::Task<HttpReply> exchange(const reference::Context& context, HttpRequest request);

/// Sends the request for a list of models, and raises unless that has the provider's as serving.
reference::Task<> check_catalogue(const Json& provider, HttpRequest request,
                                  const reference::Context& context);

/// A provider or tool call, from its start to its typed events.
class Call {
 public:
  explicit Call(const reference::Context& context);

  /// An event with these fields, the call's `call_id`, and `caller_invocation_metadata`.
  [[nodiscard]] reference::TypedEvent event(std::string type, Json fields) const;
  /// The same with `latency_ms`, for an event that reports an outcome.
  [[nodiscard]] reference::TypedEvent outcome(std::string type, Json fields) const;

 private:
  const reference::Context& context_;
  std::string id_;
  reference::Duration started_;
};

/// Adds `error_type`, `error_message` and, if the error has one, `error_category` to a failure
/// event, and the whole error to its detail as `error`.
void add_failure(reference::TypedEvent& event, const reference::Error& error);

}  // namespace conform::provider
