#pragma once

#include <string>
#include <string_view>

#include "adapter/reference/provider/http.hpp"
#include "adapter/reference/runtime/error.hpp"

namespace conform::provider {

/// An error of an llm-provider §7 category. Its type is named after the category.
reference::Error error_of(std::string_view category, std::string message,
                          Json fields = Json::object());

/// Raises `provider_invalid_request`.
[[noreturn]] void reject_request(std::string message);
/// Raises `provider_invalid_response`.
[[noreturn]] void reject_response(std::string message);

/// The category of an HTTP error, for every vendor.
std::string_view classify(int status, const Json& body);

/// The error that a failed reply stands for, in `category` or else as `classify` says. It has the
/// vendor's message, its code as `error_type` (null if it gave none), and any `retry_after`.
reference::Error error_of(const HttpReply& reply, std::string_view category = {});

/// The JSON body of a successful reply. Raises the reply's error, or `provider_invalid_response`.
Json json_body(const HttpReply& reply);

/// Whether the text has one of these lower-case phrases, in any case.
bool mentions(std::string text, std::initializer_list<std::string_view> phrases);

}  // namespace conform::provider
