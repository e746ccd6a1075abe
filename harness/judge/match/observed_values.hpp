#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "harness/judge/judge.hpp"
#include "harness/judge/match/pattern.hpp"

namespace conform::judge {

class Queries;

/// What is wrong with a value.
struct Complaint {
  std::string text;
  /// A query stopped, or a reader met a value of the wrong type, so nothing was compared.
  bool unreadable = false;
};

/// A value that a pattern is compared with.
struct Observed {
  /// nullptr when it is missing.
  const Json* value = nullptr;
  /// Why it could not be read. No pattern holds for such a value.
  const Complaint* fault = nullptr;
};

/// Hashes a pattern together with the value that it is compared with.
struct PlaceHash {
  using Place = std::pair<const Pattern*, const Json*>;
  std::size_t operator()(const Place& place) const {
    return std::hash<const void*>()(place.first) * 31 + std::hash<const void*>()(place.second);
  }
};

/// Finds observed values in one case's evidence. Each is derived once and then keeps its address.
class ObservedValues {
 public:
  ObservedValues(const PreparedCase& prepared, const Json& view);
  ~ObservedValues();

  /// Makes these actions the block that readers and claims see, and returns it.
  const Json& enter(const std::vector<std::size_t>& actions);

  /// The value that the pattern's source finds from the enclosing one.
  Observed read(const Pattern& pattern, const Json& enclosing);

  /// What the query of a claim found, given the `outputs` that `read` returned for it.
  std::vector<std::string> findings_of(const Pattern& claim, const Json* outputs);

  /// The string read as JSON.
  Observed decode(const Pattern& pattern, const Json& text);

  /// Runs the pattern's check.
  [[nodiscard]] std::optional<Complaint> complaint(const Pattern& pattern,
                                                   const Json* observed) const;

  /// Whether this integer is in attributes that were read and may come from JavaScript, which sends
  /// a whole double as one.
  [[nodiscard]] bool may_be_double(const Json& integer) const {
    return doubtful_.contains(&integer);
  }

 private:
  struct Derived {
    Json value;
    Complaint fault;
  };

  [[nodiscard]] Reading reading(const Pattern& pattern, const Json* observed) const;
  Observed find(const Pattern& pattern, const Json& enclosing);
  void doubt_integers(const Json& value);
  Observed derive(const Pattern& pattern, const Json& from, const std::function<Json()>& make);

  const PreparedCase& prepared_;
  const Json& view_;
  const Json* block_ = nullptr;
  std::unordered_set<const Json*> doubtful_;
  std::map<std::vector<std::size_t>, Json> blocks_;
  std::unordered_map<PlaceHash::Place, Derived, PlaceHash> derived_;
  std::unique_ptr<Queries> queries_;
};

}  // namespace conform::judge
