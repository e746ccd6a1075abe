#include "reports/github.hpp"

#include <format>
#include <random>
#include <set>

#include "harness/results/causes.hpp"
#include "reports/explanation.hpp"

namespace conform::reports {
namespace {

/// GitHub shows ten errors for a step, and fifty for a job.
constexpr std::size_t most_annotations = 50;

std::string percent_encoded(std::string_view text, std::string_view special) {
  std::string encoded;
  for (const char letter : text) {
    encoded += special.find(letter) == std::string_view::npos
                   ? std::string(1, letter)
                   : std::format("%{:02X}", static_cast<int>(letter));
  }
  return encoded;
}

std::string annotation_property(std::string_view text) {
  return percent_encoded(printable(text), "%:,");
}

std::string path_in_workspace(const std::string& file, const std::filesystem::path& workspace) {
  const std::filesystem::path relative =
      std::filesystem::absolute(file).lexically_normal().lexically_relative(workspace);
  return relative.empty() || *relative.begin() == ".." ? file : relative.string();
}

}  // namespace

std::string github_annotations(const RunResults& results, const std::filesystem::path& workspace) {
  // The example of each cause comes first, since few annotations are shown.
  std::vector<const CaseResult*> ordered;
  for (const SharedCause& cause : causes_of(results.cases)) {
    ordered.push_back(cause.cases.front());
  }
  for (const CaseResult& result : results.cases) {
    ordered.push_back(&result);
  }
  std::string commands;
  std::set<const CaseResult*> written;
  for (const CaseResult* result : ordered) {
    if (!passes_gate(result->verdict) && written.size() < most_annotations &&
        written.insert(result).second) {
      commands += std::format(
          "::error file={},line={},title={}::{}\n",
          annotation_property(path_in_workspace(result->file, workspace)), line_at_fault(*result),
          annotation_property(
              std::format("{} {} on {}", verdict_label(*result), result->id(), results.title())),
          percent_encoded(plain_text(explain(*result, Detail::one_screen)), "%\n"));
    }
  }
  return commands;
}

std::string without_workflow_commands(const std::string& text) {
  std::random_device source;
  const std::string token = std::format("conform-{:08x}{:08x}", source(), source());
  return std::format("::stop-commands::{0}\n{1}::{0}::\n", token, text);
}

}  // namespace conform::reports
