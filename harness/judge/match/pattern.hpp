#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/judge/assertions/assertions.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::judge {

/// How a pattern's observed value is found from the enclosing one. With no field set, it is that.
struct Source {
  std::vector<std::string> path;
  const Reader* reader = nullptr;
  /// The observed value is the list of the query's outputs.
  const spec::Claim* claim = nullptr;
};

/// Says what is wrong with an observed value, which is nullptr when missing.
using Check = std::function<std::optional<std::string>(const Json* observed, const Reading&)>;

/// The `most` of an entry whose `count` has no `max`.
inline constexpr auto any_count = static_cast<std::size_t>(-1);

/// A written value with its meaning made explicit.
struct Pattern {
  enum class Kind : std::uint8_t {
    equal,        ///< The scalar `value`.
    check,        ///< Whatever `check` accepts.
    token,        ///< Any value but null, the same wherever `token` occurs.
    mapping,      ///< Each part holds for the value that its source finds.
    decoded,      ///< The one part holds for the string, read as JSON.
    ordered,      ///< The parts are the items, in order.
    unordered,    ///< The parts pair one to one with the items.
    includes,     ///< The parts pair one to one with some of the items.
    subsequence,  ///< The parts are among the items, in order.
    start_order,  ///< As `includes`, and no part's item starts before the previous part's.
    some,         ///< Each part holds for an item.
    none,         ///< No part holds for an item.
    set,          ///< As `some`, and some part holds for each item.
    every,        ///< The one part holds for each item.
  };

  Kind kind = Kind::equal;
  const fixture::Node* node = nullptr;
  /// The mapping that holds `node`.
  const fixture::Node* holder = nullptr;
  /// The step that this pattern adds to a mismatch's path.
  std::string key;
  Source source;
  std::vector<Pattern> parts;

  Json value;
  Check check;
  /// What a check or a token asks for, in a message.
  std::string wanted;
  std::size_t token = 0;
  /// For an entry of a list: how many items it stands for. Unset is one, or any number in `some`.
  std::optional<std::size_t> count;
  /// How many more items it may stand for, if `count` has bounds.
  std::size_t optional_count = 0;
  /// For a mapping or list of tree entries, the noun for an entry.
  std::string_view tree;
  /// For an exact mapping: what applies instead when the observed one is a record.
  std::shared_ptr<const Pattern> as_record;
  /// What the parts point at, when a written string was decoded as JSON.
  std::shared_ptr<const fixture::Node> decoded_node;

  /// A mapping has no other members.
  bool exact = false;
  /// A written null needs an observed null, and is not met by a missing value.
  bool nulls_differ = false;
  /// An integer is not a double.
  bool typed = false;
  /// For `every`: an empty list fails.
  bool needs_item = false;
  /// A token occurs here or below.
  bool has_token = false;

  [[nodiscard]] std::size_t multiplicity() const { return count.value_or(1); }
  [[nodiscard]] std::size_t most() const { return multiplicity() + optional_count; }
};

/// One top-level assertion or block, and the actions that it reads.
struct Assertion {
  Pattern pattern;
  std::vector<std::size_t> actions;
  /// The start of its mismatches' paths; empty or ending in a slash.
  std::string prefix;
};

/// Everything that a case asserts.
struct Expectations {
  std::vector<Assertion> assertions;
  /// How often each token is written. One that is written once binds nothing.
  std::vector<std::size_t> token_uses;
  /// The actions that some assertion expects to raise.
  std::vector<std::size_t> raising;
  std::size_t written = 0;
  std::size_t queried = 0;
  std::size_t implied = 0;
  std::size_t unobservable = 0;
};

}  // namespace conform::judge
