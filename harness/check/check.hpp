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
};

/// Judges the inputs as one case. No text of `never_exported` is in the results. Throws
/// std::runtime_error if nothing can be judged.
RunResults check_traces(const CheckSettings& settings);

}  // namespace conform::check
