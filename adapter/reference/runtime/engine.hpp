#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <typeindex>
#include <vector>

#include "adapter/reference/options.hpp"
#include "adapter/reference/runtime/context.hpp"

namespace conform::reference {

/// Runs one step, whose guard has held. Its value, null if it has none, is bound as the step asks.
using StepKind = std::function<Task<Json>(const Json& step, Context& context)>;
/// Runs one action, and writes what happened to `context.result()`. An `Error` that escapes becomes
/// the outcome `errored`; an action that sets no outcome has `completed`.
using ActionKind = std::function<Task<>(const Json& action, Context& context)>;
/// The rest of a middleware chain.
using Next = std::function<Task<Update>(Context context)>;
using MiddlewareKind = std::function<Task<Update>(const Json& spec, Context context, Next next)>;

/// What capabilities add to an engine. Its functions live as long as the engine, so a coroutine
/// lambda may use its captures.
struct Extensions {
  std::map<std::string, StepKind> steps;             ///< By the step's `do`.
  std::map<std::string, ActionKind> actions;         ///< By the action's `do`.
  std::map<std::string, MiddlewareKind> middleware;  ///< By the middleware's `kind`.

  /// Attached to the outermost graph of every invocation, before the plan's own observers.
  Observers observers;
  /// Run before an invocation does anything. An `Error` from one rejects the call.
  std::vector<std::function<void(const Context&)>> before_invocation;
  /// Run when an action has ended: the place to flush exporters and to add to its result.
  std::vector<std::function<void(Json& result)>> after_action;
  /// Run between two actions, after `after_action`.
  std::vector<std::function<void()>> between_actions;
  /// Run once after the last action: the place to shut exporters down and to add to the reply.
  std::vector<std::function<void(Json& reply)>> after_plan;
};

/// The world of one plan: its clock, its capabilities' state, and its results so far.
class Engine {
 public:
  /// Both arguments must outlive the engine.
  Engine(const Json& plan, const Options& options);

  const Json& plan() const { return plan_; }
  const Options& options() const { return options_; }
  Scheduler& scheduler() { return scheduler_; }
  Extensions& extensions() { return extensions_; }

  /// Makes the engine's one `T`, which other capabilities can then `find`.
  template <class T, class... Arguments>
  T& provide(Arguments&&... arguments) {
    auto service = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    services_[typeid(T)] = service;
    return *service;
  }
  /// Null if nothing has provided a `T`.
  template <class T>
  T* find() const {
    const auto found = services_.find(typeid(T));
    return found == services_.end() ? nullptr : static_cast<T*>(found->second.get());
  }

  /// Runs every action of the plan. The reply has `results`, and what `after_plan` added.
  Json run();
  /// Runs one action on behalf of `context`, whose result it writes to.
  Task<> perform(const Json& action, Context& context);

  /// The engine's one `T`, made on first use.
  template <class T>
  T& service() {
    T* existing = find<T>();
    return existing != nullptr ? *existing : provide<T>();
  }

  Json& result(std::size_t action) { return results_.at(action); }
  /// Appends to a list in an action's result. Throws `PlanError` past the limit on evidence.
  void record(std::size_t action, const std::string& list, Json entry);

  /// Starts the bookkeeping of an `invoke()` call.
  Invocation& open_invocation(Identity identity, Observers observers);
  /// Waits for the events dispatched so far. A time-out abandons the rest (graph-engine §6).
  Task<DrainSummary> drain(std::optional<Duration> timeout = std::nullopt);

 private:
  Task<> run_actions();

  const Json& plan_;
  const Options& options_;
  std::deque<Json> results_;
  std::size_t recorded_values_ = 0;
  std::map<std::type_index, std::shared_ptr<void>> services_;
  Extensions extensions_;
  std::deque<Invocation> invocations_;
  Scheduler scheduler_;  // Last, so that unfinished fibers go before anything that they use.
};

/// Counts the values in a document, as a measure of the memory that it takes.
std::size_t count_values(const Json& value);

}  // namespace conform::reference
