#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "adapter/reference/runtime/delivery_queue.hpp"
#include "adapter/reference/runtime/event.hpp"
#include "adapter/reference/runtime/update.hpp"

namespace conform::reference {

class Engine;

/// What the code of one `invoke()` call shares. The engine keeps it until the plan ends.
struct Invocation {
  std::shared_ptr<const Identity> identity;
  DeliveryQueue queue;
  Observers observers;  ///< Invocation-scoped: they come after the graph-attached ones.
};

/// Everything that a step or a middleware can see and do. Copies share the metadata scope.
struct Context {
  /// Outside any invocation, on behalf of the action at that position in the plan.
  Context(Engine& engine, std::size_t action);

  Scheduler& scheduler() const;
  /// Null outside an invocation.
  const Identity* identity() const;

  /// The invocation metadata in scope (observability §3.4).
  const Snapshot& metadata() const { return *metadata_scope; }
  /// Merges entries into the scope. It neither validates them nor dispatches an event.
  void add_metadata(const Json& entries) const;
  /// Gives this context a scope of its own, which starts as a copy of the present one.
  void fork_metadata();

  /// Sends an event from here to the observers. Outside an invocation it does nothing.
  void dispatch(Event::Body body) const;
  /// Waits until the events that the invocation has dispatched so far are delivered.
  Task<DrainSummary> await_delivery(std::optional<Duration> timeout = std::nullopt) const;

  /// The result of the action that this code runs for.
  Json& result() const;
  /// Appends to a list in that result.
  void record(const std::string& list, Json entry) const;

  Engine* engine;
  std::size_t action;
  Invocation* invocation = nullptr;
  Lineage lineage;
  Snapshot state;  ///< An empty object outside a graph.
  std::vector<Snapshot> parent_states;
  Observers observers;  ///< Graph-attached, outermost graph first.
  std::shared_ptr<Snapshot> metadata_scope;

  Update update;                  ///< What the running node body or middleware will return.
  Json locals = Json::object();   ///< Values that earlier steps of the same list have bound.
  int run = 0;                    ///< How many `invoke()` calls the plan made before this one.
  int calls = 0;                  ///< How often this body or middleware was entered before.
  int first_attempt = 0;          ///< Where the next retry starts counting, after a suspension.
  bool returned = false;          ///< A `return` step has ended the list.
  Json ambient = Json::object();  ///< Set by a step for the steps inside it, as the active prompt.
};

}  // namespace conform::reference
