#include "harness/run/evidence_folder.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <stdexcept>

#include "harness/base/hash.hpp"
#include "harness/base/replace_file.hpp"
#include "harness/evidence/view.hpp"

namespace conform::run {
namespace {

std::string with_hash(const std::string& name, const std::string& source) {
  return std::format("{}-{:08x}", name, stable_hash(source) & 0xFFFFFFFFU);
}

std::string fit_for_a_file(const std::string& name) {
  constexpr std::size_t longest_file_name = 150;
  std::string fit = name.substr(0, longest_file_name);
  std::ranges::replace_if(
      fit,
      [](unsigned char letter) {
        return std::isalnum(letter) == 0 && letter != '-' && letter != '.';
      },
      '_');
  return fit == name && !fit.starts_with('.') ? fit : with_hash(fit, name);
}

}  // namespace

void refuse_to_overwrite(const std::filesystem::path& file) {
  throw std::runtime_error(
      std::format("--evidence would overwrite {}, which is not from an earlier run; name another "
                  "folder, or remove that file",
                  file.string()));
}

void keep_evidence(const std::filesystem::path& folder, const judge::PreparedCase& prepared,
                   const Execution& execution, const judge::Secrets& secrets, bool has_twin) {
  const CaseResult& result = execution.result;
  Json document = {{"case", result.id()},
                   {"file", result.file},
                   {"verdict", name_of(result.verdict)},
                   {"standard_error", result.standard_error}};
  document["plan"] = prepared.lowered.plan;
  if (execution.evidence) {
    Json saved = save_evidence(*execution.evidence);
    secrets.hide_in_value(saved);
    document.update(saved);
  }
  const std::string fixture_folder = fit_for_a_file(result.fixture_name());
  const auto file = folder / (has_twin ? with_hash(fixture_folder, result.file) : fixture_folder) /
                    (fit_for_a_file(result.name) + ".json");
  if (is_someone_elses(file, R"(^\x{FEFF}?\{\s*"case": ".*",\s*"file": ".*",\s*"verdict": ")")) {
    refuse_to_overwrite(file);
  }
  replace_file(file, json_text(document, 1) + "\n");
}

}  // namespace conform::run
