#pragma once

#include <compare>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "harness/results/results.hpp"

namespace conform {

/// A mismatch without the names and values that its fixture chose, so that it can be recognised in
/// another case.
struct Signature {
  Mismatch::Kind kind = Mismatch::Kind::conduct;
  /// The last keys of the path, or a whole rule. Empty where a span or observation is itself at
  /// fault.
  std::string field;
  /// "span" or "observation", and its name if the engine chose that.
  std::string noun;
  std::string subject;
  /// Each is empty unless it is a constant, such as `null` or `"OK"`.
  std::string expected;
  std::string observed;

  auto operator<=>(const Signature&) const = default;
};

Signature signature_of(const Mismatch& mismatch);

/// For each finding, whether it may be no more than a result of another that is not excused. After
/// a call that raised anything may differ, and below a missing span everything has moved.
std::vector<bool> symptoms_among(std::span<const Finding> findings);

/// Cases that fail in the same way.
struct SharedCause {
  /// The one that shows it most plainly is first.
  std::vector<const CaseResult*> cases;
  /// In that first case; nullptr if the cases were not judged, or are stale or flaky.
  const Mismatch* mismatch = nullptr;
};

/// The causes of the cases that fail the gate, but for unsupported ones, largest first. A case with
/// independent faults is under each. It points into the cases.
std::vector<SharedCause> causes_of(std::span<const CaseResult> cases);

}  // namespace conform
