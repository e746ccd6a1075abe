#pragma once

#include <string>

#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {

/// Those of the plan's observers that are attached to `graph`; for an empty name, those that are
/// passed to each invocation. They write to `deliveries`. Throws an `Error` on an empty phase set.
Observers make_recorders(Engine& engine, const Json& observers, const std::string& graph);

/// The observer that writes every event to `events`.
std::shared_ptr<Observer> make_event_log(Engine& engine);

/// Adds the steps that wait for observers and read them.
void add_observer_steps(Extensions& extensions);

/// Runs a drain, and gives the protocol's summary of it.
Task<Json> timed_drain(Scheduler& scheduler, Task<DrainSummary> drain);

/// A drain's time-out from the plan; null is none. Throws an `Error` on a negative one.
std::optional<Duration> drain_timeout(const Json& milliseconds);

}  // namespace conform::reference
