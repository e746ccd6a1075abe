#pragma once

#include <string>
#include <vector>

namespace conform {

/// Where a command's calls through an OpenAI client go.
enum class LlmRoute {
  mock,
  /// To the mock, unless the inherited `OPENAI_BASE_URL` is on this machine already.
  this_machine,
  inherited,
};

/// The inherited `NAME=value` entries, changed so that all telemetry goes to the loopback session
/// at `url`, and none is sampled away.
std::vector<std::string> loopback_environment(const std::vector<std::string>& inherited,
                                              const std::string& url, LlmRoute route);

}  // namespace conform
