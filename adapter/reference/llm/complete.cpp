#include "adapter/reference/llm/complete.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "adapter/reference/llm/events.hpp"

namespace conform::llm {
namespace {

/// Why the failure is worth another attempt: `transient`, `reask`, or empty if it is not.
std::string reason_to_retry(const reference::Error& error, const Json& retry) {
  if (error.is_transient()) {
    return "transient";
  }
  // Empty output could not be sent back as an assistant turn.
  const bool has_output = !text_member(error.fields, "output_content").empty();
  return retry.contains("reask") && has_output ? "reask" : "";
}

/// Fills the placeholders in one pass, so that none inside the model's output is filled.
std::string render_correction(std::string_view pattern, const Json& failure) {
  std::string correction;
  while (!pattern.empty()) {
    const std::size_t end = pattern.find('}');
    const std::string_view name =
        pattern.front() == '{' && end != std::string_view::npos ? pattern.substr(1, end - 1) : "";
    if (name == "output_content" || name == "error_message") {
      correction += text_member(failure, name);
      pattern.remove_prefix(end + 1);
    } else {
      correction += pattern.front();
      pattern.remove_prefix(1);
    }
  }
  return correction;
}

void append_correction(Json& messages, const Json& retry, const reference::Error& error) {
  messages.push_back({{"role", "assistant"}, {"content", member(error.fields, "output_content")}});
  messages.push_back({{"role", "user"},
                      {"content", render_correction(text_member(retry, "reask"), error.fields)}});
}

/// The config of the retry that follows attempt `index`. The last override carries forward.
Json config_after(const Json& arguments, std::size_t index) {
  const Json& overrides = member(member(arguments, "retry"), "overrides");
  const Json& base = member(arguments, "config");
  return overrides.empty()
             ? base
             : override_config(base, overrides.at(std::min(index, overrides.size() - 1)));
}

}  // namespace

reference::Task<Response> complete(const Client& client, const Json& arguments,
                                   const reference::Context& context,
                                   std::function<reference::Duration()> backoff) {
  const Json& retry = member(arguments, "retry");
  const int max_attempts = retry.is_object() ? retry.value("max_attempts", 1) : 1;
  CallEvents events(context, client.identity());
  const std::function<void(const Delta&)> on_delta = [&events](const Delta& delta) {
    events.token(delta);
  };
  Json working = arguments;
  std::string reason;
  for (int index = 0;; ++index) {
    Attempt attempt = co_await client.attempt(working, on_delta);
    const std::string next_reason = attempt.error ? reason_to_retry(*attempt.error, retry) : "";
    const bool last = next_reason.empty() || index + 1 >= max_attempts;
    events.attempted(attempt, index, std::exchange(reason, next_reason), last);
    if (last) {
      if (attempt.error) {
        throw reference::Error(*attempt.error);
      }
      co_return std::move(attempt.response).value();
    }
    if (reason == "reask") {
      append_correction(working["messages"], retry, *attempt.error);
    }
    working["config"] = config_after(arguments, index);
    co_await context.scheduler().sleep(backoff());
  }
}

}  // namespace conform::llm
