#pragma once

#include <cstddef>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "adapter/protocol/adapter.hpp"
#include "harness/judge/judge.hpp"
#include "harness/run/execution.hpp"

namespace conform::run {

/// What the passes of a run leave unsaid. Cases may be added from any thread.
class Caveats {
 public:
  void add(const judge::PreparedCase& prepared, const Execution& execution,
           const protocol::Description& adapter);

  /// A sentence for each kind. Call it once every case is added.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  std::mutex mutex_;
  std::size_t without_ancestry_ = 0;
  /// Cases, each with the line of its first such reply.
  std::set<std::string> with_unused_replies_;
};

}  // namespace conform::run
