#pragma once

#include <string>
#include <vector>

#include "harness/check/inputs.hpp"

namespace conform::check {

/// Throws std::runtime_error unless the file is new, empty, a stream or an earlier saved run.
void require_saveable(const std::string& file);

/// What a command sent, as OTLP in JSON Lines. The first line has log records of conform's own with
/// the rest of what decides the verdict: the mock's calls without their texts, and the faults.
std::string saved_run_text(const Gathered& gathered);

/// Undoes `saved_run_text` in what was read from a file, and leaves other data as it is.
void restore_saved_run(Traffic& traffic, Gathered& gathered);

}  // namespace conform::check
