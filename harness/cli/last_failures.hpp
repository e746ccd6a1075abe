#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "harness/results/results.hpp"

namespace conform::cli {

/// The cases that failed when they last ran from this folder on one adapter. They are kept in the
/// user's cache, so that a run leaves nothing in a checkout.
class LastFailures {
 public:
  explicit LastFailures(const std::string& adapter);

  [[nodiscard]] std::set<std::string> ids() const;

  /// Takes in a run's verdicts, and keeps what is known of other cases. A cache that cannot be
  /// written is no fault of the run.
  void remember(const RunResults& results) const;

 private:
  /// Empty if the user has no cache.
  std::filesystem::path file_;
};

}  // namespace conform::cli
