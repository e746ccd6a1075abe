#pragma once

#include <unordered_map>

#include "harness/judge/match/matcher.hpp"

namespace conform::audit {

/// For written values of a passing case, the observed value that each must match however the rest
/// is paired. A changed value that does not match its witness fails the case, which is then known
/// without judging the whole case again.
class Witnesses {
 public:
  /// The case and the view must outlive this.
  Witnesses(const judge::PreparedCase& prepared, const Json& view);

  /// Whether the case must fail with this literal in the node's place. False means "not known".
  bool refute(const fixture::Node& node, const Json& literal);

  /// Whether the case must fail if every entry of a tree had the keys that the node says one lacks.
  /// False means "not known".
  bool refute_absence(const fixture::Node& node);

 private:
  void add(const judge::Pattern& pattern, const Json* value);
  void add_member(const judge::Pattern& pattern, const Json& enclosing);
  void add_unordered(const judge::Pattern& list, const Json& items);

  std::shared_ptr<const judge::Expectations> expectations_;
  judge::ObservedValues observed_;
  judge::Matcher matcher_;
  std::unordered_map<const fixture::Node*, judge::PlaceHash::Place> witnesses_;
};

}  // namespace conform::audit
