#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "adapter/protocol/adapter.hpp"

namespace conform::run {

/// The categories of error that are the adapter's doing, not the fixture's or the engine's.
inline constexpr std::string_view adapter_crash = "adapter_crash";
inline constexpr std::string_view adapter_timeout = "adapter_timeout";
inline constexpr std::string_view adapter_error = "adapter_error";
inline constexpr std::string_view protocol_fault = "protocol_fault";

class AdapterFault : public std::runtime_error {
 public:
  AdapterFault(std::string_view category, const std::string& message)
      : std::runtime_error(message), category(category) {}

  std::string_view category;
};

/// The start of what an adapter printed, for a message.
std::string quoted_output(std::string_view text);

/// The request that opens a conversation. Its id is 0.
std::string hello_line();
std::string plan_line(int id, const Json& plan);

/// Reads the answer to `hello_line`. Throws AdapterFault.
protocol::Description read_greeting(const std::string& line);

/// Reads the answer to `plan_line`. Throws protocol::Unsupported if it says so, and AdapterFault
/// unless it has one result for each of the plan's actions.
Json read_reply(const std::string& line, int id, const Json& plan);

}  // namespace conform::run
