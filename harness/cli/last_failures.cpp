#include "harness/cli/last_failures.hpp"

#include <format>

#include "harness/base/hash.hpp"
#include "harness/base/replace_file.hpp"
#include "harness/fixture/yaml.hpp"
#include "harness/process/environment.hpp"

namespace conform::cli {

LastFailures::LastFailures(const std::string& adapter) {
  const std::filesystem::path cache = value_of(inherited_environment(), "XDG_CACHE_HOME");
  const std::filesystem::path home = value_of(inherited_environment(), "HOME");
  if (cache.is_absolute() || home.is_absolute()) {
    const std::string place = std::filesystem::current_path().string() + "\n" + adapter;
    file_ = (cache.is_absolute() ? cache : home / ".cache") / "conform" /
            std::format("failed-{:016x}.json", stable_hash(place));
  }
}

std::set<std::string> LastFailures::ids() const {
  try {
    return parse_json(fixture::read_text(file_)).get<std::set<std::string>>();
  } catch (const std::exception&) {
    return {};
  }
}

void LastFailures::remember(const RunResults& results) const {
  const std::set<std::string> before = ids();
  std::set<std::string> now = before;
  for (const CaseResult& result : results.cases) {
    now.erase(result.id());
  }
  for (const CaseResult& result : results.cases) {
    if (!passes_gate(result.verdict)) {
      now.insert(result.id());
    }
  }
  try {
    if (now != before && !file_.empty()) {
      replace_file(file_, json_text(now));
    }
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it is only a cache
  }
}

}  // namespace conform::cli
