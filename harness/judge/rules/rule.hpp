#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "harness/telemetry/trace_tree.hpp"

namespace conform::judge {

/// How a span breaks a rule. Both parts follow "the span X has", and hold no payload.
struct Breach {
  /// The same on every run, so that a baseline can pin it.
  std::string observed;
  /// What the message adds for people.
  std::string detail;
};

struct Rule {
  std::string_view set;
  std::string_view name;
  std::string_view expected;
  std::optional<Breach> (*test)(const TreeNode&);
};

inline std::optional<Breach> breach_if(bool broken, std::string_view observed) {
  return broken ? std::optional(Breach{std::string(observed)}) : std::nullopt;
}

/// The sets `structure` and `timing`.
std::span<const Rule> tree_rules();

/// The sets `genai` and `semconv`, which go by schema/rules/genai.yaml.
std::span<const Rule> genai_rules();

}  // namespace conform::judge
