#pragma once

#include "harness/base/regex.hpp"

namespace conform::run {

/// Takes the cases in whose id or name a pattern is found. An empty pattern takes all.
class CaseFilter {
 public:
  explicit CaseFilter(const std::string& pattern) : pattern_(compile_pattern(pattern)) {}

  [[nodiscard]] bool takes(const std::string& id, const std::string& case_name) const {
    return RE2::PartialMatch(id, *pattern_) || RE2::PartialMatch(case_name, *pattern_);
  }

 private:
  std::shared_ptr<const RE2> pattern_;
};

}  // namespace conform::run
