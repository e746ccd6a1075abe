#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "adapter/reference/runtime/observer.hpp"
#include "adapter/reference/runtime/scheduler.hpp"

namespace conform::reference {

struct DrainSummary {
  std::size_t undelivered_count = 0;
  bool timeout_reached = false;
};

/// The protocol's form, with the same two names.
Json describe(const DrainSummary& summary);

/// One invocation's events on their way to its observers: strictly serial, and concurrent with the
/// graph, which never waits for it (graph-engine §6).
class DeliveryQueue {
 public:
  /// `warn` hears of each error that an observer raises.
  DeliveryQueue(Scheduler& scheduler, std::function<void(const Error&)> warn);

  /// Calls the synchronous hooks and queues the event, for those of `audience` that accept it.
  void push(Event event, const Observers& audience);

  bool idle() const { return pending_.empty(); }
  /// How many events have been queued so far: a mark for `wait_for`.
  std::size_t mark() const { return finished_ + pending_.size(); }
  /// Waits until the events before `mark` are delivered. A time-out leaves delivery running.
  Task<DrainSummary> wait_for(std::size_t mark, std::optional<Duration> timeout);
  /// Cancels the delivery in progress and drops what is queued.
  void abandon();

 private:
  struct Delivery {
    Event event;
    Observers audience;
  };

  Task<> deliver();

  Scheduler& scheduler_;
  std::function<void(const Error&)> warn_;
  std::deque<std::shared_ptr<const Delivery>> pending_;
  std::size_t finished_ = 0;
  std::optional<FiberId> worker_;
  Signal progress_;
};

}  // namespace conform::reference
