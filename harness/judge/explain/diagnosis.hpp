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
  void explain(const Pattern& pattern, Observed observed, const std::string& path);

  /// Adds a mismatch at the pattern's line. Without a message, it says "expected ..., observed
  /// ...".
  void report(const Pattern& pattern, const std::string& path, const std::string& expected,
              const std::string& observed, const std::string& message = {});

  Matcher& matcher;
  ObservedValues& observation;
  Closeness closeness;
  Judgement& judgement;
  /// Values made while explaining. What is known of a value goes by its address, so they stay.
  std::deque<Json> copies;

 private:
  [[nodiscard]] std::string wanted(const Pattern& pattern) const;
  void explain_mapping(const Pattern& pattern, const Json& value, const std::string& path);
  void explain_list(const Pattern& list, const Json& items, const std::string& path);
  void explain_couples(const Pattern& list, const Json& items, const std::string& path);
  void explain_occurrences(const Pattern& list, const Json& items, const std::string& path);
  void explain_closest(const Pattern& entry, const Json& items, const std::string& path);
  void explain_every(const Pattern& list, const Json& items, const std::string& path);
};

/// `path/step`, or `step` alone at the start.
std::string below(const std::string& path, const std::string& step);

/// A tree entry's `name`, or else its `type`, or else a star.
std::string entry_name(const fixture::Node& entry);

/// Steps of paths for siblings: `name`, then `name#2`, and so on.
class NumberedNames {
 public:
  std::string next(const std::string& name);

 private:
  std::map<std::string, int> uses_;
};

/// Explains a list of tree entries as a whole, with moves found, and adds its drawing.
void explain_tree(Diagnosis& diagnosis, const Pattern& roots, const Json& items,
                  const std::string& path);

}  // namespace conform::judge
