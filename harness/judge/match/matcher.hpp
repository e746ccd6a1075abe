#pragma once

#include <list>
#include <span>
#include <utility>

#include "harness/judge/match/observed_values.hpp"
#include "harness/judge/match/pairing.hpp"

namespace conform::judge {

/// Comparisons that one case may take: a few seconds' worth, and 50 times what pairing 100,000
/// spans needs.
inline constexpr std::size_t max_search_steps = 100'000'000;

class SearchLimit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Decides whether patterns hold, under the tokens' present values. A token without a value matches
/// whatever suits the assertion, so binding one can only turn a match into a mismatch.
class Matcher {
 public:
  Matcher(const Expectations& expectations, ObservedValues& observation, Settled settled = {});

  /// Searches for values of the tokens under which every assertion holds. Throws SearchLimit.
  bool solve();

  /// Whether the test passes when each token takes the first value with which its pattern holds.
  /// That settles most cases in one pass. If not, the tokens are unbound again.
  bool guess(absl::FunctionRef<bool()> all_hold);

  /// Whether the pattern holds for the value, which its source has found already.
  bool holds(const Pattern& pattern, Observed observed);

  /// A largest pairing of a list's entries with the items for which they hold.
  Pairing pair(const Pattern& list, Observed items, bool stop_early);

  /// The values that the evidence offers where the token is written.
  std::vector<const Json*> candidates(std::size_t token);

  /// The tokens that are written more than once, and their values; nullptr is unbound.
  [[nodiscard]] const std::vector<std::size_t>& tokens() const { return tokens_; }
  [[nodiscard]] const Json* value_of(std::size_t token) const { return values_[token]; }
  void bind(std::size_t token, const Json* value) { values_[token] = value; }

  /// Counts work against the limit.
  void spend(std::size_t steps);
  void renew_budget() { steps_ = 0; }

 private:
  bool assertions_hold(bool only_with_tokens);
  bool solve_from(std::size_t next);
  void take_back_guesses(std::size_t kept);
  bool compare(const Pattern& pattern, Observed observed);
  bool equal_holds(const Pattern& pattern, const Json* value) const;
  bool token_holds(const Pattern& pattern, const Json* value);
  bool mapping_holds(const Pattern& pattern, Observed mapping);
  bool list_holds(const Pattern& list, Observed items);
  bool sequence_holds(const Pattern& list, Observed items);
  bool start_order_holds(const Pattern& list, Observed items);
  bool occurs_enough(const Pattern& entry, Observed items);
  std::size_t count_matches(const Pattern& entry, Observed items, bool doubt_tokens);
  void gather(const Pattern& pattern, Observed observed, std::size_t token,
              std::vector<const Json*>& found);

  const Expectations& expectations_;
  ObservedValues& observation_;
  Settled settled_;
  std::vector<std::size_t> tokens_;
  std::vector<const Json*> values_;
  /// The tokens that `guess` has bound, with copies, since what is read from a record does not
  /// last.
  std::list<std::pair<std::size_t, Json>> guesses_;
  bool guessing_ = false;
  /// Matches of an entry with a token were counted.
  bool counted_tokens_ = false;
  /// Set while a match would count against the assertion, so that unbound tokens do not match.
  bool doubting_ = false;
  std::size_t steps_ = 0;
};

/// The pattern that applies to the value: a record inside an exact position goes by named keys.
const Pattern& applicable(const Pattern& pattern, const Json& value);

/// Whether the value is of the kind that a mapping pattern can be compared with.
bool has_form(const Pattern& mapping, const Json* value);

/// The members of the value that an exact mapping does not name.
std::vector<std::string> unnamed_keys(const Pattern& mapping, const Json& value);

/// The entries of a list, each as often as its `count` says.
std::vector<const Pattern*> expanded(const Pattern& list);

}  // namespace conform::judge
