#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "harness/baseline/baseline.hpp"

namespace conform {

/// The reason that a new entry gets, until somebody writes a real one.
inline constexpr std::string_view unexplained = "Not explained yet.";

/// Changes to a baseline's files, gathered from a run and then written. Reasons, comments and the
/// entries of cases that were not judged stay as they are.
class BaselineRevision {
 public:
  /// The arguments must outlive the revision.
  BaselineRevision(const Baseline& baseline, const fixture::Inventory& inventory,
                   const protocol::Description& adapter);

  /// Removes what the result shows to be stale.
  void prune(const CaseResult& result);
  /// Gives each fault that is engine-wide one entry, for every case. Call it before `update`.
  void generalise(std::span<const CaseResult> results);
  /// As `prune`, excuses what the result fails on, and pins anew what a loose pin excuses. Errors
  /// and flaky cases are never excused.
  void update(const CaseResult& result);
  void remove(const BaselineEntry& entry);

  /// Replaces the files that changed, and says what happened to each. New entries go to
  /// `destination`, which is made if need be; it may be empty if there are none.
  [[nodiscard]] std::vector<std::string> write(const std::string& destination) const;

 private:
  Json& revised(const BaselineEntry& entry);
  [[nodiscard]] Json new_case_entry(const CaseResult& result) const;
  void tighten(const CaseResult& result, const Assessment& assessment);
  void excuse_mismatches(const CaseResult& result, const Assessment& assessment);
  void excuse_features(const CaseResult& result);

  const Baseline& baseline_;
  const fixture::Inventory& inventory_;
  const protocol::Description& adapter_;
  /// For each file, each entry as it is to be written, or null.
  std::map<std::string, std::vector<Json>> revised_;
  std::set<std::string> added_features_;
  std::vector<Json> added_cases_;
  std::set<const Finding*> generalised_;
};

}  // namespace conform
