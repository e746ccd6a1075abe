#pragma once

#include <string>

#include "harness/process/environment.hpp"

namespace conform {

/// Where a command's calls through an OpenAI client go.
enum class LlmRoute {
  mock,
  /// To the mock, unless the inherited `OPENAI_BASE_URL` is on this machine already.
  this_machine,
  inherited,
};

/// The inherited variables, changed so that all telemetry goes to the loopback session
/// at `url`, and none is sampled away.
Variables loopback_environment(Variables variables, const std::string& url, LlmRoute route);

}  // namespace conform
