#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "adapter/reference/graph/call.hpp"

namespace conform::reference {

/// How an `invoke()` call ended (graph-engine §3).
struct Outcome {
  enum class Status { completed, errored, suspended, crashed };

  Status status = Status::completed;
  std::optional<Identity> identity;  ///< Absent if the call was rejected before it began.
  Snapshot state;                    ///< The final state, or the one at the suspension.
  ErrorPtr error;
  Json descriptor;
  std::string suspending_node;  ///< The node of the outermost graph that suspended.
};

/// Keeps something from one `invoke()` call to the next: checkpoints, sessions, paused invocations.
/// An `Error` from any of its functions is the call's error.
class Persistence {
 public:
  virtual ~Persistence() = default;

  /// When the graph is built.
  virtual void check_registration() const {}
  /// Before anything runs. It may set the call's ids, initial values, resume point and journal.
  virtual void load(Call& call, const Context& context) = 0;
  virtual void completed(const Call& /*call*/, const Context& /*context*/) {}
  virtual void suspended(const Call& /*call*/, const Suspension& /*suspension*/,
                         const Context& /*context*/) {}
  /// However the call ended: the place to report what is stored.
  virtual void ended(const Call& /*call*/, const Context& /*context*/) {}
};

/// A service of the engine. The layers are called in the order in which they were added.
struct PersistenceLayers {
  std::vector<std::shared_ptr<Persistence>> layers;
};

/// Calls a graph of the plan, and does not drain it. `request` has the keys of an `invoke` action.
/// Events, visits and probes go to the result of `caller`. Throws only if the graph cannot be
/// built.
Task<Outcome> invoke(const Json& request, Context caller);

/// The id of the invocation that a request resumes, which it gives as such or as an earlier action.
std::optional<std::string> invocation_to_resume(const Json& request, Engine& engine);

/// The `invoke_graph` step, for a node of a call that `invoke` has begun.
Task<Json> invoke_graph_step(const Json& step, Context& caller);

/// The `ActionKind`s of the same names.
Task<> invoke_action(const Json& action, Context& context);
Task<> compile_action(const Json& action, Context& context);

}  // namespace conform::reference
