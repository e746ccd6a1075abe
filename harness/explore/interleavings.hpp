#pragma once

#include <atomic>
#include <cstddef>

#include "harness/run/gate.hpp"

namespace conform::explore {

/// Reruns cases with yields and delays put into their steps, and keeps count. Safe to share between
/// threads.
class Interleavings {
 public:
  explicit Interleavings(std::size_t most_placements) : most_placements_(most_placements) {}

  /// Runs the case as written, and then under each placement. The result is that of the first run,
  /// with a finding for each way in which a later tree differs from its own. A case that would pass
  /// without anything having been compared is skipped instead.
  run::Execution execute(const judge::PreparedCase& prepared, const protocol::Description& adapter,
                         const run::Executor& execute_once);

  /// Notes how many placements were run. Throws std::runtime_error if the run would pass without
  /// any tree having been compared.
  void sum_up(RunResults& results) const;

 private:
  const std::size_t most_placements_;
  std::atomic<std::size_t> cases_ = 0;
  std::atomic<std::size_t> placements_ = 0;
  std::atomic<std::size_t> sampled_cases_ = 0;
};

}  // namespace conform::explore
