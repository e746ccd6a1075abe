#pragma once

#include <string>
#include <vector>

#include "harness/results/judgement.hpp"

namespace conform::judge {

/// The rule sets that `--rules` names: each word may be a list with commas, and `none` is no set.
/// Throws std::runtime_error, listing the known sets, for any other name.
std::vector<std::string> parse_rule_sets(const std::vector<std::string>& words);

/// What the spans and Langfuse observations of an evidence view break of the named rule sets. Rules
/// need no expectation. A mismatch's path is `rules/<set>/<rule>/<span name>`, and its position is
/// left to the caller.
std::vector<Mismatch> apply_rules(const std::vector<std::string>& sets, const Json& view);

/// The same for traces of any size: spans of one name that break a rule in one way are a single
/// mismatch, whose message counts them and gives the ids of the earliest.
std::vector<Mismatch> summarise_rules(const std::vector<std::string>& sets, const Json& view);

}  // namespace conform::judge
