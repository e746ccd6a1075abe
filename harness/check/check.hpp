#pragma once

#include <string>
#include <vector>

#include "harness/check/inputs.hpp"
#include "harness/results/results.hpp"

namespace conform::check {

inline const std::vector<std::string> default_rule_sets{"structure", "timing", "genai", "wire"};

struct CheckSettings {
  Inputs inputs;
  std::vector<std::string> rules = default_rule_sets;
  std::vector<std::string> baselines;
  /// Keep the spans that the HTML report draws.
  bool timelines = false;
  /// A shell command that checks the same again.
  std::string rerun;
  TimelineScope scope;
  /// If set, it rewrites the expectation file before that is judged by, and counts its changes.
  std::size_t (*update)(const std::string& path, const ExpectationFile&, const Evidence&) = nullptr;
};

/// Judges the inputs as one case. No text of `never_exported` is in the results. Throws
/// std::runtime_error if nothing can be judged.
RunResults check_traces(const CheckSettings& settings);

}  // namespace conform::check
