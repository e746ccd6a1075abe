#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "harness/explore/shrinker.hpp"
#include "harness/explore/trials.hpp"

namespace conform::explore {

/// Failures that are taken to have the same cause.
struct Cause {
  /// How its first failure was shrunk. The last is minimal.
  std::vector<Failure> trail;
  /// Of the generated case that the trail starts with.
  CaseResult first_result;
  /// Every symptom that has been put down to it.
  std::set<Symptom> symptoms;
  /// The generated cases that showed one of them.
  std::set<std::size_t> cases;

  [[nodiscard]] const Failure& minimal() const { return trail.back(); }
};

/// Sorts failures by their cause, one symptom at a time.
class Causes {
 public:
  Causes(Trials& trials, const Repertoire& repertoire) : trials_(trials), repertoire_(repertoire) {}

  /// Takes a generated case that failed. Each of its symptoms is shrunk, unless a failure that has
  /// been shrunk already accounts for it.
  void add(const Scenario& scenario, const Trial& trial, std::size_t case_index);

  /// The smallest first.
  [[nodiscard]] std::vector<Cause> sorted() const;

 private:
  /// A scenario that is known to show a family of symptoms, and why.
  struct Precedent {
    Scenario scenario;
    std::size_t cause = 0;
  };

  /// Marks the symptoms that are widespread, and drops those that may follow from another.
  std::vector<Symptom> leading(std::vector<Symptom> symptoms);
  bool is_widespread(const Symptom& symptom);
  std::size_t cause_of(const Failure& failure, const CaseResult& result);
  std::size_t investigate(const Failure& failure, const CaseResult& result);

  Trials& trials_;
  const Repertoire& repertoire_;
  /// What the plainest graphs show, once that has been needed.
  std::optional<std::set<Symptom>> widespread_;
  std::vector<Cause> causes_;
  std::map<Symptom, std::vector<Precedent>> precedents_;
};

}  // namespace conform::explore
