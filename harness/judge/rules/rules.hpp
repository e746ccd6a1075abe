#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/evidence/evidence.hpp"
#include "harness/results/judgement.hpp"

namespace conform::judge {

/// The rule sets that `--rules` names: each word may be a list with commas, and `none` is no set.
/// Throws std::runtime_error, listing the known sets, for any other name.
std::vector<std::string> parse_rule_sets(const std::vector<std::string>& words);

/// What stands for the spans of one name that break a rule in one way.
enum class Breaches : std::uint8_t {
  /// A mismatch for each, so that a baseline can count them.
  each,
  /// One mismatch, which counts them and gives the ids of the earliest.
  summarised,
};

/// What the spans and Langfuse observations break of the named rule sets. Rules need no
/// expectation. A mismatch's path is `rules/<set>/<rule>/<span name>`, and its position is left to
/// the caller.
std::vector<Mismatch> apply_rules(const std::vector<std::string>& sets, const Evidence& evidence,
                                  Breaches form);

}  // namespace conform::judge
