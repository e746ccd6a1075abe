#pragma once

#include <optional>

#include "harness/judge/claims/program.hpp"

namespace conform::judge {

/// `run_program` on this thread, or nothing if that takes more than a moment. jq cannot be stopped
/// inside a builtin, so this is only for the catalogue's own queries.
std::optional<std::string> run_briefly(jq_state* program, const JqValue& input);

/// `run_program` in a child process, which is held to the limits on a query's time and memory. One
/// that it passes is given as `{"limit": ...}`.
std::string run_confined(jq_state* program, const JqValue& input);

}  // namespace conform::judge
