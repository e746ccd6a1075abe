#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "harness/baseline/excuse.hpp"

namespace conform {

/// `docs/baselines.md` describes the forms.
struct BaselineEntry {
  enum class Kind : std::uint8_t { one_case, every_case, feature, unknown_key, shape };

  Kind kind = Kind::one_case;
  /// The fixture's `<suite>.<file stem>`, or the feature, directive or claim.
  std::string subject;
  std::string case_name;
  /// The end of the fixture's path, where suite and stem do not tell.
  std::string file_suffix;
  /// If set, the entry is only for the text of the case that has this digest.
  std::string case_digest;
  std::vector<Excuse> excuses;
  std::vector<std::string> unsupported;
  /// Matches the generated cases that the entry is for.
  std::optional<Pin> shape;
  /// What `explore` does not check in those.
  std::vector<std::string> unchecked;
  std::string reason;

  std::string baseline_file;
  fixture::Position position;

  [[nodiscard]] bool covers_file(const std::string& path) const;
  [[nodiscard]] std::string place() const;
};

/// The digests of cases, which their layout, comments and description do not change. Each file is
/// read once. Safe to share between threads.
class CaseDigests {
 public:
  /// Empty if there is no such case.
  std::string of(const CaseResult& result);

 private:
  std::mutex mutex_;
  std::map<std::string, std::map<std::string, std::string>> by_file_and_case_;
};

/// Throws fixture::Error.
BaselineEntry read_entry(const fixture::Node& written, const std::string& baseline_file);

}  // namespace conform
