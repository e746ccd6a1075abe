#pragma once

#include <functional>
#include <vector>

#include "harness/explore/repertoire.hpp"
#include "harness/explore/symptom.hpp"

namespace conform::explore {

/// A scenario, and a symptom that an engine shows on it.
struct Failure {
  Scenario scenario;
  Symptom symptom;
};

struct Shrinking {
  /// Every failure that was met, from the first to the minimal one.
  std::vector<Failure> trail;
  /// Those of them from which nothing could be taken away, though something could be replaced.
  std::vector<Failure> irreducible;
};

/// Runs a scenario on the engine.
using SymptomFinder = std::function<std::vector<Symptom>(const Scenario&)>;

/// Takes things out of the scenario, and replaces others by plainer ones, for as long as the
/// symptom or one of its family stays. So failures that differ only in what does not matter end at
/// the same scenario.
Shrinking shrink(const Failure& failure, const Repertoire& repertoire,
                 const SymptomFinder& find_symptoms);

}  // namespace conform::explore
