#include "adapter/reference/provider/errors.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <utility>

namespace conform::provider {
namespace {

std::string type_of_category(std::string_view category) {
  std::string type;
  bool starts_word = true;
  for (const char letter : category) {
    if (letter != '_') {
      type += starts_word ? static_cast<char>(std::toupper(letter)) : letter;
    }
    starts_word = letter == '_';
  }
  return type;
}

/// The first of these fields that is a string, in the body's `error` or else in the body itself.
Json vendor_field(const Json& body, std::initializer_list<std::string_view> names) {
  for (const Json* envelope : {&member(body, "error"), &body}) {
    for (const std::string_view name : names) {
      if (member(*envelope, name).is_string()) {
        return member(*envelope, name);
      }
    }
  }
  return nullptr;
}

}  // namespace

reference::Error error_of(std::string_view category, std::string message, Json fields) {
  return {type_of_category(category), std::string(category), std::move(message), std::move(fields)};
}

void reject_request(std::string message) {
  throw error_of("provider_invalid_request", std::move(message));
}

void reject_response(std::string message) {
  throw error_of("provider_invalid_response", std::move(message));
}

std::string_view classify(int status, const Json& body) {
  switch (status) {
    case 400:
    case 413:
    case 422:
      return "provider_invalid_request";
    case 401:
    case 402:
    case 403:
      return "provider_authentication";
    case 404:
      return "provider_invalid_model";
    case 429:
      return "provider_rate_limit";
    default:
      return status == 503 && mentions(json_text(body), {"not_loaded", "not loaded", " loading"})
                 ? "provider_model_not_loaded"
                 : "provider_unavailable";
  }
}

reference::Error error_of(const HttpReply& reply, std::string_view category) {
  if (!reply.fault.empty()) {
    return error_of("provider_unavailable", "the connection failed: " + reply.fault);
  }
  const Json body = try_parse_json(reply.body).value_or(Json());
  const Json message = vendor_field(body, {"message", "detail", "error"});
  Json fields = {{"error_type", vendor_field(body, {"error_type", "type", "code", "status"})}};
  if (const auto seconds = try_parse_json(reply.header("Retry-After"));
      seconds && seconds->is_number()) {
    fields["retry_after"] = *seconds;
  }
  return error_of(
      category.empty() ? classify(reply.status, body) : category,
      message.is_null() ? std::format("HTTP {}", reply.status) : message.get<std::string>(),
      std::move(fields));
}

Json json_body(const HttpReply& reply) {
  if (!reply.fault.empty() || !reply.succeeded()) {
    throw error_of(reply);
  }
  std::optional<Json> body = try_parse_json(reply.body);
  if (!body) {
    reject_response("the response is not JSON");
  }
  return std::move(*body);
}

bool mentions(std::string text, std::initializer_list<std::string_view> phrases) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) {
    return static_cast<char>(std::tolower(letter));
  });
  return std::ranges::any_of(
      phrases, [&text](std::string_view phrase) { return text.find(phrase) != std::string::npos; });
}

}  // namespace conform::provider
