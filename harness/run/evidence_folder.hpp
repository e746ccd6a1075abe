#pragma once

#include <filesystem>

#include "harness/judge/assertions/secrets.hpp"
#include "harness/run/execution.hpp"

namespace conform::run {

/// Throws the std::runtime_error for a file in the folder that conform did not write.
[[noreturn]] void refuse_to_overwrite(const std::filesystem::path& file);

/// Writes `<folder>/<suite>.<file stem>/<case>.json`: what `save_evidence` gives, with the
/// case's id, verdict and plan beside it. Where a name is unfit for a file, or another fixture has
/// the same one (`has_twin`), a hash keeps the files apart. The secrets are hidden in the evidence.
void keep_evidence(const std::filesystem::path& folder, const judge::PreparedCase& prepared,
                   const Execution& execution, const judge::Secrets& secrets, bool has_twin);

}  // namespace conform::run
