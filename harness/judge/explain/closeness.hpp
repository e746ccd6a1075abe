#pragma once

#include "harness/judge/match/matcher.hpp"

namespace conform::judge {

/// An entry of a list and the item that is reported against it. Either may be nullptr.
struct Couple {
  const Pattern* entry = nullptr;
  const Json* item = nullptr;
};

/// Finds the pairing and the tokens' values that explain a failure best. It decides no verdict.
class Closeness {
 public:
  Closeness(Matcher& matcher, ObservedValues& observation)
      : matcher_(matcher), observation_(observation) {}

  /// Gives each token, in turn, the value that leaves the least to report.
  void bind_tokens(const Expectations& expectations);

  /// About how many written values differ. Zero means that the pattern holds.
  long distance(const Pattern& pattern, Observed observed);

  /// Every entry in written order, then the items that are left over. Entries of a tree couple only
  /// with items of their name.
  std::vector<Couple> couples(const Pattern& list, const Json& items);

  /// Gives items to the couples that lack one, closest first, and removes them from `items`.
  void couple_closest(const std::vector<Couple*>& lacking, std::vector<const Json*>& items);

  /// Whether a tree entry's `name` holds for the item, as it does when there is none.
  bool same_name(const Pattern& entry, const Json& item);

 private:
  long differing(const Pattern& pattern, const Json& value);
  std::vector<Couple> couples_in_order(const Pattern& list, const Json& items);

  Matcher& matcher_;
  ObservedValues& observation_;
  std::unordered_map<PlaceHash::Place, long, PlaceHash> distances_;
};

}  // namespace conform::judge
