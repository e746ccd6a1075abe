#pragma once

#include <string>
#include <vector>

#include "harness/judge/judge.hpp"

namespace conform::audit {

/// A change that the case did not notice.
struct Survivor {
  fixture::Position position;
  std::string description;
};

struct Findings {
  /// Changed expected values that made the case fail.
  std::size_t values_killed = 0;
  /// Assertions and queries that some damage to the evidence made fail.
  std::size_t damage_killed = 0;
  /// Changed values that mean the same, by a rule in docs/auditing.md.
  std::size_t equivalent = 0;
  std::size_t implied = 0;
  std::size_t unobservable = 0;
  /// Expected values that are inputs as well.
  std::size_t inferred = 0;
  std::vector<Survivor> survivors;
};

/// Tries to make each assertion of a passing case fail, on its stored evidence. The case's nodes
/// are changed and put back, so nothing else may be reading them.
Findings audit_case(const judge::PreparedCase& prepared, const Json& view);

}  // namespace conform::audit
