#pragma once

#include <compare>
#include <string>
#include <vector>

#include "harness/explore/document.hpp"
#include "harness/results/results.hpp"

namespace conform::explore {

/// A mismatch without its names and places, so that it can be recognised in another scenario.
struct Symptom {
  using Kind = Mismatch::Kind;

  Surface surface = Surface::none;
  /// `missing`, `moved`, `extra`, `value` for a field, or `conduct` for the case as a whole.
  Kind kind = Kind::conduct;
  /// For an extra item that is no call, the actor of its parent.
  Actor actor = Actor::invocation;
  /// The field's name, or what else went wrong.
  std::string detail;
  /// The engine shows it on the plainest graphs, so it says nothing about any other symptom.
  bool widespread = false;
  /// The whole sentence, for a breach of a lineage rule.
  std::string lineage;

  auto operator<=>(const Symptom&) const = default;

  [[nodiscard]] bool is_structural() const { return kind < Kind::value; }
  [[nodiscard]] bool is_timeout() const;
  /// The name of the field that is wrong, or that should be absent.
  [[nodiscard]] std::string field() const;
  /// What it has in common with the symptoms that one defect can turn it into, as the scenario
  /// changes.
  [[nodiscard]] Symptom family() const;
  /// Whether it may be no more than a result of the other, in a case that shows both. Below a
  /// missing span everything has moved, and the fields of a broken tree are paired by guesswork.
  [[nodiscard]] bool may_follow_from(const Symptom& other) const;
  /// Such as "the span of a node is missing".
  [[nodiscard]] std::string sentence() const;
  /// The same as part of a file's name.
  [[nodiscard]] std::string slug() const;
  /// Where the spec fixes what it violates.
  [[nodiscard]] std::string clause() const;
};

/// The distinct symptoms of a case that was made from the document, in order. It leaves out what
/// the baseline excuses.
std::vector<Symptom> symptoms_of(const CaseResult& result, const fixture::Node& source,
                                 const Document& document);

}  // namespace conform::explore
