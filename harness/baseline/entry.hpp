#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/results/results.hpp"

namespace conform {

/// A value in a baseline: a literal, or `<re:PATTERN>` for the whole text. A string matches a
/// mismatch's text with or without its JSON quotes.
class PinnedText {
 public:
  /// Throws fixture::Error.
  explicit PinnedText(const fixture::Node& written);

  [[nodiscard]] bool matches(const std::string& text) const;
  [[nodiscard]] bool is_pattern() const { return pattern_ != nullptr; }

 private:
  Json literal_;
  std::shared_ptr<const re2::RE2> pattern_;
};

/// What to write in a baseline for a mismatch's path, or for the text observed at `path`.
Json pinned_form(const std::string& text, const std::string& path = {});

/// A mismatch that a baseline excuses.
struct Excuse {
  PinnedText path;
  PinnedText observed;
  std::optional<PinnedText> expected;
  int line = 0;

  [[nodiscard]] bool matches(const Mismatch& mismatch) const;
};

/// `docs/running-a-gate.md` describes the forms.
struct BaselineEntry {
  enum class Kind : std::uint8_t { one_case, every_case, feature, unknown_key };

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
  std::string reason;

  std::string baseline_file;
  fixture::Position position;

  [[nodiscard]] bool covers_file(const std::string& path) const;
  [[nodiscard]] std::string place() const;
};

/// The digest of a case of that file, which its layout, comments and description do not change.
/// Empty if there is no such case.
std::string case_digest(const std::string& file, const std::string& case_name);

/// Throws fixture::Error.
BaselineEntry read_entry(const fixture::Node& written, const std::string& baseline_file);

}  // namespace conform
