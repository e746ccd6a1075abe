#pragma once

#include <memory>
#include <vector>

#include "adapter/reference/runtime/event.hpp"
#include "adapter/reference/runtime/task.hpp"

namespace conform::reference {

/// Receives the events of invocations, and cannot affect them (graph-engine §6).
class Observer {
 public:
  virtual ~Observer() = default;

  /// Its subscription. The default takes every event, the internal ones too.
  virtual bool accepts(const Event& /*event*/) const { return true; }
  /// Called in the execution path, before the event is queued.
  virtual void on_dispatch(const Event& /*event*/) {}
  /// Called on the delivery queue, one event at a time. An `Error` from it is only a warning.
  virtual Task<> receive(const Event& event) = 0;
};

using Observers = std::vector<std::shared_ptr<Observer>>;

}  // namespace conform::reference
