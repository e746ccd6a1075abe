#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <string>

#include "harness/run/execution.hpp"

namespace conform::run {

using Executor = std::function<Execution(const judge::PreparedCase&)>;

/// Reruns cases with yields and delays put into their steps, and keeps count. Safe to share between
/// threads.
class Interleavings {
 public:
  explicit Interleavings(std::size_t most_placements) : most_placements_(most_placements) {}

  /// Runs the case as written, and then under each placement. The result is that of the first run,
  /// with a finding for each way in which a later tree differs from its own. A case that would pass
  /// without anything having been compared is skipped instead.
  Execution execute(const judge::PreparedCase& prepared, const protocol::Description& adapter,
                    const Executor& execute_once);

  [[nodiscard]] bool compared_any() const { return cases_ > 0; }
  /// How many placements were run, and whether that was all of them.
  [[nodiscard]] std::string sentence() const;

 private:
  const std::size_t most_placements_;
  std::mutex mutex_;
  std::size_t cases_ = 0;
  std::size_t placements_ = 0;
  std::size_t sampled_cases_ = 0;
};

}  // namespace conform::run
