#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/process/environment.hpp"

namespace conform {

/// Where a command's calls to a model vendor go.
enum class LlmRoute {
  mock,
  /// To the mock, unless the vendor's inherited base URL is on this machine already.
  this_machine,
  inherited,
};

/// What the user lets a command reach.
struct Reach {
  LlmRoute route = LlmRoute::mock;
  /// Names of hosts, in which `*` stands for any text.
  std::vector<std::string> hosts;
};

/// The inherited variables, changed by schema/vendors.yaml so that model calls and all telemetry go
/// to the loopback session at `url`, and with that server as the proxy for everything else.
Variables command_environment(Variables variables, const std::string& url, const Reach& reach);

/// Python's `opentelemetry-instrument` exports nothing if it lacks the package for the protocol
/// that it is given. For a command that uses it, this leaves it to its own default, gRPC, unless it
/// has the exporter for HTTP or, where that cannot be seen, the user has asked for HTTP.
void fit_protocol(Variables& variables, const Variables& inherited,
                  const std::vector<std::string>& command);

/// Adds to a command's environment a made-up value for each vendor's key that `.env` or
/// `.env.local` in the current folder names, since their loaders leave a variable alone that is
/// set.
Variables with_dotenv_keys(Variables environment, const Variables& inherited,
                           const std::string& url, const Reach& reach);

/// The inherited variables, without any vendor's key or any switch that would upload traces.
Variables adapter_environment(Variables variables);

/// The hosts that the proxy lets through: the user's, and on the inherited route the models'.
std::vector<std::string> allowed_hosts(const Variables& inherited, const Reach& reach);

/// How many log records an SDK may queue under `command_environment`. Go's SDK allocates them all
/// at its start, so this cannot be as many as the receiver takes.
std::size_t log_queue_size(const Variables& inherited);

}  // namespace conform
