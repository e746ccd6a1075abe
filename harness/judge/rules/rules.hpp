#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "harness/evidence/evidence.hpp"
#include "harness/judge/rules/choice.hpp"
#include "harness/results/judgement.hpp"

namespace conform::judge {

/// What stands for the spans of one name that break a rule in one way.
enum class Breaches : std::uint8_t {
  /// A mismatch for each, so that a baseline can count them.
  each,
  /// One mismatch, which counts them and gives the ids of the earliest.
  summarised,
};

/// What the spans and Langfuse observations break of the chosen rules. Rules need no
/// expectation. A mismatch's path is `rules/<set>/<rule>/<span name>`, and its position is left to
/// the caller.
std::vector<Mismatch> apply_rules(const std::vector<std::string>& choice,
                                  const EvidenceTrees& trees, Breaches form);

/// The text with `[hidden]` in place of each key or password that the rule `credential` would find.
std::string without_credentials(std::string_view text);

/// Hides the credentials that the rule finds in the evidence, wherever a text repeats them. Many
/// are known only by the attribute that holds them.
std::function<std::string(std::string)> hider_of_credentials(const EvidenceTrees& trees);

}  // namespace conform::judge
