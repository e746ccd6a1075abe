#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "harness/evidence/evidence.hpp"
#include "harness/record/recorded_fields.hpp"

namespace conform::record {

/// The entries that a recording has for the evidence's spans, observations and Langfuse traces.
/// Siblings that differ only in what is left out are one entry with `count`.
class RecordedTrees {
 public:
  /// Whether equal ids get one token. Entries that join another recording's must have none.
  enum class Ties : std::uint8_t { none, equal_ids };

  /// Throws std::runtime_error for a tree that is too deep for a file.
  RecordedTrees(const Evidence& evidence, Ties ties);

  /// An `expected` block with `span_tree`, `langfuse_traces` and the payloads that are absent.
  [[nodiscard]] Json expected() const;
  /// The last of these alone.
  [[nodiscard]] Json absent_payloads() const;

  /// An item is a span, observation or trace of the evidence's view. Those with equal entries have
  /// one number.
  [[nodiscard]] std::size_t number_of(const Json& item) const;
  /// Its entry, without its children.
  [[nodiscard]] const Json& fields_of(const Json& item) const;
  [[nodiscard]] Json entries_of(const std::vector<const Json*>& items) const;

 private:
  /// The numbers of siblings, each with how many there are, in order of first start.
  using Siblings = std::vector<std::pair<std::size_t, std::size_t>>;

  struct Subtree {
    Json fields;
    Siblings children;
    const char* children_key = "children";
  };

  static Siblings counted_siblings(const std::vector<std::size_t>& numbers);
  Siblings folded(const std::vector<const TreeNode*>& nodes, std::size_t depth);
  Siblings folded_traces(const TraceTree& observations);
  std::size_t add(Subtree subtree, std::string identity);
  [[nodiscard]] Json listed(const Siblings& siblings) const;

  const Traffic& traffic_;
  RunValues values_;
  FieldRecorder fields_{values_};
  std::vector<Subtree> subtrees_;
  std::map<std::pair<std::string, Siblings>, std::size_t> numbers_;
  std::unordered_map<std::string, std::size_t> numbers_by_identity_;
  Siblings spans_;
  Siblings traces_;
};

}  // namespace conform::record
