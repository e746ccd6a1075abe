#pragma once

#include <optional>
#include <vector>

#include "adapter/reference/runtime/context.hpp"

namespace conform::reference {

/// What one fan-out instance gives to the fan-in.
struct Contribution {
  Json result;         ///< The collected value, or the entry for the errors field.
  Json extra_outputs;  ///< By the subgraph's field names.
  bool is_error = false;
};

/// Hears of an invocation's progress, so that it can be resumed. This one forgets it all.
class Journal {
 public:
  virtual ~Journal() = default;

  /// A node's update is merged into `context.state`. `is_last` if its edge leads to END.
  virtual void node_merged(const Context& /*context*/, int /*step*/, bool /*is_last*/) {}
  virtual void attempt_failed(const Context& /*context*/, NodeEvent::Kind /*kind*/) {}

  /// A fan-out starts. Gives, for each instance, what it contributed before a resume.
  virtual std::vector<std::optional<Contribution>> fan_out_started(const Context& /*context*/,
                                                                   std::size_t count) {
    return std::vector<std::optional<Contribution>>(count);
  }
  /// Both take the context of the fan-out node.
  virtual void instance_started(const Context& /*context*/, std::size_t /*index*/) {}
  virtual void instance_completed(const Context& /*context*/, std::size_t /*index*/,
                                  const Contribution& /*contribution*/) {}
};

}  // namespace conform::reference
