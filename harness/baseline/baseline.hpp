#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "adapter/protocol/adapter.hpp"
#include "harness/baseline/file.hpp"
#include "harness/fixture/inventory.hpp"

namespace conform {

/// What a baseline makes of one case.
struct Assessment {
  /// Both are null for a finding that nothing excuses.
  struct Excuser {
    const BaselineEntry* entry = nullptr;
    const Excuse* excuse = nullptr;
  };

  /// One for each finding.
  std::vector<Excuser> excusers;
  /// The entries that excuse something here.
  std::vector<const BaselineEntry*> used;
  /// The entries that say something which is no longer so, each with the indexes of its excuses or
  /// unsupported features that are at fault.
  std::vector<std::pair<const BaselineEntry*, std::vector<std::size_t>>> stale;
  /// The entries for another text of the case.
  std::vector<const BaselineEntry*> passed_over;
  Verdict verdict = Verdict::error;
};

/// An entry that cannot be applied.
struct Misdirection {
  const BaselineEntry* entry = nullptr;
  std::string message;
};

/// The failures that a project knows of and accepts for now. Safe to share between threads.
class Baseline {
 public:
  Baseline() = default;
  /// Reads files, and the YAML files below folders. Throws std::runtime_error, as it does for a
  /// path that does not exist unless `may_be_new`.
  explicit Baseline(const std::vector<std::string>& paths, bool may_be_new = false);
  Baseline(Baseline&&) = default;
  Baseline& operator=(Baseline&&) = default;

  [[nodiscard]] const std::vector<BaselineFile>& files() const { return files_; }

  /// Goes by `verdict_without_baseline`. An error other than an unknown key is never excused.
  /// Only a generated case has `shapes`.
  [[nodiscard]] Assessment assess(const CaseResult& result,
                                  const protocol::Description& adapter = {},
                                  const std::vector<std::string>& shapes = {}) const;

  /// Writes the assessment into the result. A flaky result keeps its verdict.
  void apply(CaseResult& result, const protocol::Description& adapter = {},
             const std::vector<std::string>& shapes = {}) const;

  /// The `shape` entries that match some shape of a generated case.
  [[nodiscard]] std::vector<const BaselineEntry*> entries_for_shapes(
      const std::vector<std::string>& shapes) const;

  /// Throws std::runtime_error if an entry could mean either of two files.
  void require_unambiguous(const fixture::Inventory& inventory) const;

  /// The entries that name a file of the run, and a case that it does not have.
  [[nodiscard]] std::vector<Misdirection> misdirected(const fixture::Inventory& inventory) const;

  /// Remarks on the pins that excused more loosely than they could and, if `with_idle`, on what
  /// applied to none of these results.
  [[nodiscard]] std::vector<std::string> notes(const std::vector<CaseResult>& results,
                                               bool with_idle) const;

 private:
  [[nodiscard]] std::vector<const BaselineEntry*> entries_for(const CaseResult& result) const;

  std::vector<BaselineFile> files_;
  std::multimap<std::string, const BaselineEntry*> by_fixture_name_;
  std::vector<const BaselineEntry*> general_;
  std::vector<const BaselineEntry*> for_shapes_;
  std::unique_ptr<CaseDigests> digests_ = std::make_unique<CaseDigests>();
};

}  // namespace conform
