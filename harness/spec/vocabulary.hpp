#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/fixture/node.hpp"

namespace conform::spec {

using fixture::Node;

struct Shape;

/// What may be written at a place. `schema/vocabulary/README.md` gives the grammar.
struct Type {
  enum class Kind : std::uint8_t { scalar, data, choice, list, map, shape, either };

  Kind kind = Kind::data;
  /// `string`, `exact`, `unordered`, a shape's name, and so on.
  std::string name;
  /// The item type of a list or map, or the alternatives of `either`.
  std::vector<Type> parts;
  std::vector<std::string> choices;
  const Shape* shape = nullptr;
};

/// An entry of the claims catalogue: how a named invariant is decided.
struct Claim {
  std::string query;
  /// The query may select nothing, because it says that something is absent.
  bool absence = false;
  /// Paths of the assertions that entail it. Each may give alternatives, separated by `|`.
  std::vector<std::string> implied_by;
  std::string unobservable;
  /// It is the catalogue's, and no user's.
  bool built_in = false;
};

/// A row's `match`, which `schema/vocabulary/README.md` explains.
enum class Match : std::uint8_t {
  by_type,
  min,
  max,
  length,
  contains,
  one_of,
  present,
  absent,
  is_set,
  json,
  any_item,
  no_item,
  every_item,
  only_item,
  count,
  start_order,
  prose,
  parameter,
  /// The function that the row's `comparison` names.
  comparison,
};

/// One key of a shape, or one claim.
struct Row {
  std::string key;
  std::string doc;
  /// As the table spells it.
  std::string type_text;
  Type type;
  /// Where the observed value comes from. Outside an assertion, it makes the key one.
  std::string reads;
  /// For `reads: name(argument)`, the argument. `reads` is then `name()`.
  std::string argument;
  Match match = Match::by_type;
  std::string comparison;
  /// What each of the spec's named values stands for, for the code that handles the key.
  Json means;
  /// The adapter's feature that the key needs, or a mapping from its values to features.
  Json needs;
  /// The key's name in the plan, where its value goes there as it is.
  std::string becomes;
  /// The least integer that may be written, and perhaps the greatest.
  Json range;
  /// For a shape's `other` row: it serves only keys that the case writes as a value of this key.
  std::string named_by;
  std::vector<std::string> attach;
  std::vector<std::string> excludes;
  /// True, or the written value, that says that the call is meant to raise.
  Json raises;
  /// Evidence that breaks it, for the audit to try when its own damage does not.
  Json refuted_by;
  bool required = false;
  bool one_call = false;
  /// The value names a backend, so one that is not known is missing rather than invalid.
  bool backend = false;
  std::optional<Claim> claim;
};

/// Whether the node's key is an assertion or a claim, wherever it stands.
inline bool is_assertion(const Node& node) {
  return node.row != nullptr && (!node.row->reads.empty() || node.row->claim);
}

/// The `match` of the node's key.
inline Match match_of(const Node& node) {
  return node.row != nullptr ? node.row->match : Match::by_type;
}

struct Shape {
  std::string name;
  std::string doc;
  /// A key may have several rows; the first that fits the value applies.
  std::multimap<std::string, const Row*, std::less<>> rows;
  /// The rows for keys that the author chooses.
  std::vector<const Row*> others;
  bool takes_claims = false;
  /// Set for the entries of a tree: the noun that messages use, such as "span".
  std::string tree;
};

/// Every key that a fixture may hold, and every claim.
class Vocabulary {
 public:
  /// The built-in tables, with the entries of the user's claim files laid over them.
  /// Throws std::runtime_error, naming the file and line, for a bad claim file.
  explicit Vocabulary(const std::vector<std::filesystem::path>& claim_files = {});
  Vocabulary(const Vocabulary&) = delete;
  Vocabulary& operator=(const Vocabulary&) = delete;

  [[nodiscard]] const Shape& shape(std::string_view name) const;
  [[nodiscard]] const std::map<std::string, Shape, std::less<>>& shapes() const { return shapes_; }
  [[nodiscard]] const std::map<std::string, Row, std::less<>>& claims() const { return claims_; }

  /// The claim of this name, or one such as `<name>_node_events_count` that covers it, or nullptr.
  [[nodiscard]] const Row* claim(std::string_view name) const;

  /// Checks a mapping against the named shape and sets `row` and `type` throughout. Throws Error.
  void validate(Node& node, std::string_view shape_name) const;

 private:
  void add_shapes(const Json& table);
  void add_row(Shape& shape, const std::string& key, const Json& entry);
  void inherit(Shape& shape, const Json& bases, const std::map<std::string, Json>& all_bases);
  void add_claim_file(const std::filesystem::path& path);
  void add_catalogue(const Json& table);
  Claim& add_claim(const std::string& name, const Json& entry);
  [[nodiscard]] Type parse_type(std::string_view& text) const;
  [[nodiscard]] Type parse_alternative(std::string_view& text) const;

  std::map<std::string, Shape, std::less<>> shapes_;
  std::map<std::string, Type, std::less<>> shape_types_;
  std::map<std::string, Row, std::less<>> claims_;
  std::deque<Row> rows_;
};

/// Whether a mapping is `{non_empty_string: ...}` or `{harness_parameterized: ...}`, which stand
/// for a single value.
bool is_value_matcher(const Node& node);

/// Whether a mapping holds only numbers under `min`, `max`, `above` and `below`.
bool is_bounds(const Node& node);

/// For `<key>_absent_keys`, the key; for `absent_keys`, an empty string; else nothing.
std::optional<std::string_view> absent_keys_subject(std::string_view key);

}  // namespace conform::spec
