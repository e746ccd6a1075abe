#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/evidence/evidence.hpp"
#include "harness/telemetry/trace_tree.hpp"

namespace conform::judge {

/// How a span breaks a rule. Both parts follow "the span X has", and hold no payload.
struct Breach {
  /// The same on every run, so that a baseline can pin it.
  std::string observed;
  /// What the message adds for people.
  std::string detail;
};

/// A span that breaks a rule.
struct Offence {
  const TreeNode* span = nullptr;
  Breach breach;
};

using Offences = std::vector<Offence>;

struct ToolRound;

/// The spans or observations that went to one backend, and the evidence that they are part of.
struct Subjects {
  std::vector<const TreeNode*> nodes;
  const Evidence& evidence;
  /// What the first rule on tool calls gathers, and the next one reads too.
  mutable std::shared_ptr<const std::vector<ToolRound>> tool_rounds;
};

/// A rule has `test`, which looks at one span, or `compare`, which looks at them all, or both. The
/// rules on the mock's calls have neither, and are judged in wire_rules.cpp.
struct Rule {
  std::string_view set;
  std::string_view name;
  /// What a mismatch says was expected. Baselines may pin it.
  std::string_view expected;
  /// The line of `--list-rules`: what breaks the rule.
  std::string_view fault;
  std::optional<Breach> (*test)(const TreeNode&) = nullptr;
  Offences (*compare)(const Subjects&) = nullptr;
};

inline std::optional<Breach> breach_if(bool broken, std::string_view observed) {
  return broken ? std::optional(Breach{std::string(observed)}) : std::nullopt;
}

/// All the faults as one breach. They are sorted, so that the order of attributes does not show.
std::optional<Breach> breach_of_all(const std::set<std::string>& faults);

/// A member of schema/rules/faults.yaml.
const Json& fault_table(std::string_view name);

/// Whether an attribute holds what its span produced.
bool is_output_key(std::string_view key);

/// Langfuse's level, which its SDKs may set without the span's status, or else the status.
std::string_view outcome_of(const TreeNode& span);

inline bool counts_tokens(const Usage& usage) {
  return usage.input > 0 || usage.output > 0 || usage.total > 0;
}

/// The nearest ancestor in the same process that `accepts`, or nullptr. It looks only a few dozen
/// levels up, so that a very deep trace still takes linear time.
template <class Accepts>
const TreeNode* nearest_ancestor(const TreeNode& span, Accepts accepts) {
  constexpr int most_levels = 32;
  const TreeNode* at = &span;
  for (int level = 0; level < most_levels && at->parent != nullptr; ++level) {
    if (at->has_remote_parent() || at->on_cycle) {
      break;
    }
    at = at->parent;
    if (accepts(*at)) {
      return at;
    }
  }
  return nullptr;
}

/// Each is defined in the file of its name.
std::span<const Rule> tree_rules();
std::span<const Rule> convention_rules();
std::span<const Rule> usage_rules();
std::span<const Rule> duplicate_rules();
std::span<const Rule> outcome_rules();
std::span<const Rule> credential_rules();
std::span<const Rule> context_rules();
std::span<const Rule> message_rules();

}  // namespace conform::judge
