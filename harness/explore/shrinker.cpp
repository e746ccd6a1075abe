#include "harness/explore/shrinker.hpp"

#include <algorithm>
#include <utility>

#include "harness/explore/shrink/neighbours.hpp"

namespace conform::explore {
namespace {

/// Each time-out that is reproduced costs the whole wait, so such a failure is shrunk only so far.
constexpr std::size_t most_timeouts_reproduced = 8;

class Shrinker {
 public:
  Shrinker(const Failure& failure, const Repertoire& repertoire, const SymptomFinder& find_symptoms)
      : repertoire_(repertoire), find_symptoms_(find_symptoms), shrinking_{.trail = {failure}} {}

  Shrinking run() && {
    while (true) {
      while (remove_in_one_pass()) {
      }
      shrinking_.irreducible.push_back(current());
      const std::vector<Scenario> scenarios = replacements(current(), repertoire_);
      if (std::ranges::none_of(
              scenarios, [this](const Scenario& scenario) { return adopt_plainer(scenario); })) {
        prefer_outermost_actor();
        return std::move(shrinking_);
      }
    }
  }

 private:
  [[nodiscard]] const Failure& current() const { return shrinking_.trail.back(); }

  /// After a success it goes on from the same place, since what came before has just failed.
  bool remove_in_one_pass() {
    const std::size_t before = shrinking_.trail.size();
    std::vector<Scenario> scenarios = removals(current(), repertoire_);
    for (std::size_t next = 0; next < scenarios.size();) {
      if (adopt_smaller(scenarios[next])) {
        scenarios = removals(current(), repertoire_);
      } else {
        ++next;
      }
    }
    return shrinking_.trail.size() > before;
  }

  /// Moves to a smaller scenario if it shows the symptom, or else one of its family.
  bool adopt_smaller(const Scenario& scenario) {
    if (has_waited_enough()) {
      return false;
    }
    const std::vector<Symptom> shown = find_symptoms_(scenario);
    auto found = std::ranges::find(shown, current().symptom);
    if (found == shown.end()) {
      found = std::ranges::find(shown, current().symptom.family(), &Symptom::family);
    }
    if (found != shown.end()) {
      shrinking_.trail.push_back({scenario, *found});
    }
    return found != shown.end();
  }

  /// A replacement can bring in a defect of its own, so it must leave every symptom as it was.
  bool adopt_plainer(const Scenario& scenario) {
    if (has_waited_enough()) {
      return false;
    }
    const auto carried_over = [&](Symptom symptom) {
      if (symptom.surface == Surface::observations && !scenario.checks.observations) {
        symptom.surface = Surface::spans;
      }
      return symptom;
    };
    const std::vector<Symptom> shown = find_symptoms_(scenario);
    const Symptom wanted = carried_over(current().symptom);
    if (std::ranges::count(shown, wanted) == 0 ||
        !std::ranges::equal(find_symptoms_(current().scenario), shown, {}, carried_over)) {
      return false;
    }
    shrinking_.trail.push_back({scenario, wanted});
    return true;
  }

  /// A field of one family may be wrong on several actors. The finding is named for the first, so
  /// that its name does not depend on the case that it came from.
  void prefer_outermost_actor() {
    Symptom& symptom = shrinking_.trail.back().symptom;
    if (symptom.kind != Symptom::Kind::value) {
      return;
    }
    for (const Symptom& shown : find_symptoms_(current().scenario)) {
      if (shown.family() == symptom.family() && shown.detail == symptom.detail) {
        symptom = shown;
        return;
      }
    }
  }

  [[nodiscard]] bool has_waited_enough() const {
    return current().symptom.is_timeout() && shrinking_.trail.size() > most_timeouts_reproduced;
  }

  const Repertoire& repertoire_;
  const SymptomFinder& find_symptoms_;
  Shrinking shrinking_;
};

}  // namespace

Shrinking shrink(const Failure& failure, const Repertoire& repertoire,
                 const SymptomFinder& find_symptoms) {
  return Shrinker(failure, repertoire, find_symptoms).run();
}

}  // namespace conform::explore
