#pragma once

#include <memory>
#include <vector>

#include "harness/fixture/case.hpp"
#include "harness/plan/lowering.hpp"
#include "harness/results/judgement.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform {
class LazyView;
}

namespace conform::judge {

struct Expectations;
struct Pattern;

/// Patterns that are known to hold, so that a view need not have what they read.
using Settled = std::vector<const Pattern*>;

/// A case that is ready to run: every key in it is known and has been given a meaning.
struct PreparedCase {
  std::shared_ptr<fixture::Case> source;
  plan::Lowered lowered;
  /// The view of `lowered.mocks` that readers and claims get.
  Json mocks;
  std::shared_ptr<const Expectations> expectations;
};

/// Validates, lowers and reads the expectations. Throws fixture::Error, the case's own included.
/// The vocabulary must outlive the result.
PreparedCase prepare(fixture::Case fixture_case, const spec::Vocabulary& vocabulary);

/// As `prepare` for an expectation file, which has no engine behind it: it is validated against
/// `shape`, and its assertions read the evidence's one action.
PreparedCase prepare_expectation_file(fixture::Case file, const spec::Vocabulary& vocabulary,
                                      std::string_view shape);

/// Compares the expectations with the evidence's view. A pure function, safe on any thread. Throws
/// std::runtime_error when no verdict can be given, as when the search passes its limit.
Judgement judge(const PreparedCase& prepared, const Json& view, const Settled& settled = {});

/// The members of an expectation file's `expected` that a lazy view shows to hold. `view` has the
/// rest of the evidence. Those with tokens are settled together, or not at all.
Settled settle(const PreparedCase& prepared, const Json& view, const LazyView& lazy);

/// Whether every written assertion holds: `judge` without the work of saying why not.
bool assertions_hold(const PreparedCase& prepared, const Json& view);

}  // namespace conform::judge
