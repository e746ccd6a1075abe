#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/results/results.hpp"

namespace conform {

/// The sections that a text cites, each once and as `observability §5.5`. One whose capability is
/// not named belongs to `suite`.
std::vector<std::string> cited_sections(std::string_view text, const std::string& suite);

/// Gives the cases of one file, in their order there, its companion `.md` and the sections that
/// this cites. Without a companion, a case has those in its own lines, or else in the file's head.
void add_citations(std::span<CaseResult> cases_of_file);

}  // namespace conform
