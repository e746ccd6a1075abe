#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/fixture/node.hpp"

namespace conform::judge {

class KeyMatches;
class Queries;

/// What a reader or a comparison is given. Look at nodes with `peek` and `peek_json`.
struct Reading {
  /// For a reader, the value that the enclosing mapping is matched against. For a comparison, the
  /// value that the row's `reads` gave; null when it is missing.
  const Json& observed;
  /// The row's key and value.
  const fixture::Node& written;
  /// The mapping that holds `written`, for the siblings that are its parameters.
  const fixture::Node& holder;
  /// The actions in scope: their lists joined, their other fields from the last. See `actions_of`.
  const Json& block;
  /// `{"actions": [...]}` for the whole case.
  const Json& evidence;
  const Json& plan;
  const Json& mocks;
  Queries& queries;
  KeyMatches& key_matches;
  /// Whether a complaint will be read. If not, a check may give an empty one.
  bool explains = true;

  /// What the row gives its reader, as in `reads: probed(flaky_call)`.
  [[nodiscard]] const std::string& argument() const;
  /// The member of the value that the argument names, or without one the whole value.
  [[nodiscard]] Json part_of(const Json& value) const;
  /// The value written for a sibling key, or null.
  [[nodiscard]] Json sibling(std::string_view key) const;
};

/// The actions of a block. Several are listed in its `actions`; one alone is the block itself.
inline std::span<const Json> actions_of(const Json& block) {
  const auto* listed = member(block, "actions").get_ptr<const Json::array_t*>();
  return listed != nullptr && !listed->empty() ? std::span(*listed) : std::span(&block, 1);
}

/// `reads: name()` in the vocabulary: derives the value that the written one is compared with.
struct Reader {
  std::string_view name;
  Json (*read)(const Reading&);
  /// For a reader of a span or an observation: the one member that it looks at, if that is all that
  /// it looks at. `check` can then call it without a copy of each span.
  std::string_view only_member;
};

/// `match: name` in the vocabulary: returns what is wrong, as a phrase that is the same on every
/// run, or nothing when the assertion holds. Tokens do not apply, so prefer a reader.
struct Comparison {
  std::string_view name;
  std::optional<std::string> (*compare)(const Reading&);
  /// What a mismatch says was expected, where that should not be the written value.
  std::string_view wanted;
};

/// The code that one family of assertions needs. Either function may throw on evidence of the wrong
/// form, which is then a mismatch.
struct AssertionFamily {
  std::vector<Reader> readers;
  std::vector<Comparison> comparisons;
};

/// The function that a row names. Throws std::logic_error for an unknown name.
const Reader& find_reader(std::string_view name);
const Comparison& find_comparison(std::string_view name);

/// One for each file in assertions/, and listed in assertions.cpp.
AssertionFamily tree_assertions();
AssertionFamily graph_assertions();
AssertionFamily observer_assertions();
AssertionFamily middleware_assertions();
AssertionFamily error_assertions();
AssertionFamily harness_assertions();
AssertionFamily telemetry_assertions();
AssertionFamily langfuse_assertions();
AssertionFamily prompt_assertions();
AssertionFamily event_assertions();
AssertionFamily llm_assertions();
AssertionFamily wire_assertions();

/// The items of a list whose `field` has this value.
Json items_with(const Json& list, std::string_view field, const Json& value);

/// The `field` of each item of a list.
Json values_of_field(const Json& list, std::string_view field);

/// The values that the block's probes of this name recorded, in order.
Json probed(const Json& block, std::string_view name);

/// The one item of `candidates` whose `field` is the one written in the assertion, or else a text
/// that says how many there are. For `<key>_absent_keys` the assertion is the sibling `<key>`.
Json only_one_named(const Reading& reading, const Json& candidates, std::string_view field);

/// The roots of a flat list of spans or observations, each with its `children`, in order of start.
Json forest(Json flat);

}  // namespace conform::judge
