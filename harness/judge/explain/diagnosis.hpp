#pragma once

#include <deque>
#include <map>

#include "harness/judge/explain/closeness.hpp"
#include "harness/results/judgement.hpp"

namespace conform::judge {

/// Says why patterns do not hold: every mismatch of the closest pairing.
class Diagnosis {
 public:
  Diagnosis(Matcher& matcher, ObservedValues& observation, Judgement& judgement)
      : matcher(matcher),
        observation(observation),
        closeness(matcher, observation),
        judgement(judgement) {}

  /// Adds the mismatches of a pattern whose source has found `observed`, under `path`.
  void explain(const Pattern& pattern, Observed observed, const Path& path);

  /// Adds a mismatch at the pattern's line. The reference lasts until the next is added.
  Mismatch& report(Mismatch::Kind kind, const Pattern& pattern, Path path, Side expected,
                   Side observed);

  Matcher& matcher;
  ObservedValues& observation;
  Closeness closeness;
  Judgement& judgement;
  /// Values made while explaining. What is known of a value goes by its address, so they stay.
  std::deque<Json> copies;

 private:
  void report_complaint(const Pattern& pattern, const Path& path, const Json* value,
                        const Complaint& complaint);
  void explain_mapping(const Pattern& pattern, const Json& value, const Path& path);
  void explain_list(const Pattern& list, const Json& items, const Path& path);
  void explain_couples(const Pattern& list, const Json& items, const Path& path);
  void explain_occurrences(const Pattern& list, const Json& items, const Path& path);
  void explain_closest(const Pattern& entry, const Json& items, const Path& path);
  void explain_every(const Pattern& list, const Json& items, const Path& path);
};

/// A tree entry's `name`, or else its `type`, or else a star.
std::string entry_name(const fixture::Node& entry);

/// Steps of paths for siblings: `name`, then `name#2`, and so on.
class NumberedNames {
 public:
  PathStep next(const std::string& name, PathStep::Form form = PathStep::Form::entry) {
    return {name, form, ++uses_[name]};
  }

 private:
  std::map<std::string, int> uses_;
};

/// Explains a list of tree entries as a whole, with moves found, and adds its drawing.
void explain_tree(Diagnosis& diagnosis, const Pattern& roots, const Json& items, const Path& path);

}  // namespace conform::judge
