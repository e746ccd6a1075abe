#pragma once

#include <functional>
#include <optional>
#include <string>

#include "adapter/reference/llm/mapping.hpp"
#include "adapter/reference/runtime/context.hpp"

namespace conform::llm {

/// The behaviour that llm-provider §8 only recommends, by the names of its capabilities.
inline constexpr const char* strict_native_schema = "llm_strict_native_schema";
inline constexpr const char* prompt_augmentation_fallback = "llm_prompt_augmentation_fallback";
inline constexpr const char* fallback_tool_coercion = "anthropic_fallback_tool_coercion";

/// One request of a call, and what came of it.
struct Attempt {
  /// The messages as sent, or as the caller gave them if none were.
  Json messages;
  Json config;
  /// Empty unless a request with a `response_schema` was sent.
  std::string output_path;
  /// Whether the request carried a stop sequence, declared or as an extra.
  bool has_stop_sequence = false;
  /// Set on success, and when only its structured output is invalid.
  std::optional<Response> response;
  reference::ErrorPtr error;
  reference::Duration latency{};
};

/// A provider of the plan: one mapping, bound to one model.
class Client {
 public:
  /// Both arguments must outlive the client.
  Client(const Json& provider, const reference::Context& context);

  /// The `provider` and `model` of its events.
  [[nodiscard]] Json identity() const;

  /// Raises unless the catalogue lists the model as serving, or else unless it answers a request.
  [[nodiscard]] reference::Task<> ready(bool by_request) const;

  /// Validates `arguments`, sends them once and maps the reply. An error is returned, not raised.
  [[nodiscard]] reference::Task<Attempt> attempt(const Json& arguments,
                                                 std::function<void(const Delta&)> on_delta) const;

 private:
  [[nodiscard]] provider::HttpRequest http_request(std::string method, std::string_view path) const;
  void check_images(const Request& request) const;
  [[nodiscard]] Json receive(provider::HttpReply reply, bool streamed,
                             const std::function<void(const Delta&)>& on_delta) const;
  reference::Task<> send(const Json& arguments, Attempt& attempt,
                         std::function<void(const Delta&)> on_delta) const;

  const Json& provider_;
  const reference::Context& context_;
  Mapping mapping_;
  /// Whether a `response_schema` goes in the vendor's own field for it.
  bool sends_schema_natively_;
};

}  // namespace conform::llm
