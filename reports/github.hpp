#pragma once

#include <filesystem>
#include <string>

#include "harness/results/results.hpp"

namespace conform::reports {

/// A workflow command for each case that fails the gate, which GitHub Actions shows at the
/// fixture's line. It wants paths from the root of the checkout, `workspace`.
std::string github_annotations(const RunResults& results, const std::filesystem::path& workspace);

/// Text for a job's log, between commands that stop the runner from obeying anything in it.
std::string without_workflow_commands(const std::string& text);

}  // namespace conform::reports
