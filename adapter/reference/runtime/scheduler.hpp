#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "adapter/reference/runtime/task.hpp"

namespace conform::reference {

using Duration = std::chrono::nanoseconds;
using Timestamp = std::chrono::sys_time<Duration>;

/// Converts between durations and the fractional milliseconds of plans and events.
Duration from_ms(double milliseconds);
double to_ms(Duration duration);

/// Thrown once, at its current or next wait, in a fiber that was cancelled. It is deliberately not
/// an `Error`, so that no retry or isolation catches it.
struct Cancelled {};

/// Names a fiber: one chain of tasks that runs concurrently with the others.
using FiberId = std::uint64_t;

/// Something that fibers wait for, with `Scheduler::wait`.
class Signal {
  friend class Scheduler;
  struct Waiter {
    FiberId fiber;
    std::uint64_t wait;
  };
  std::vector<Waiter> waiters_;
};

/// Runs fibers one at a time, first come first served, on a virtual clock that jumps to the next
/// timer when all of them wait. The same program always runs in the same order.
class Scheduler {
 public:
  /// Runs fibers until `main` ends, and leaves the others where they are. An exception that escapes
  /// any fiber comes out of here.
  void run(Task<> main);

  /// Makes sleeps take real time, and the clock's readings keep up with the real clock, so that
  /// they can be compared with another process's. Fibers still run in the same order.
  void follow_real_time() { follows_real_time_ = true; }

  /// Virtual time since the scheduler was made.
  Duration now() const { return now_ + stalled_; }
  /// The virtual clock as a calendar time. Each reading is later than the one before.
  Timestamp timestamp();

  /// A fresh version-4 UUID.
  std::string new_uuid();
  /// A number in [0, 1), from a sequence that is the same in every run.
  double jitter();

  Task<> sleep(Duration duration);
  /// Gives every fiber that is ready a turn.
  Task<> yield();
  /// Waits for the next `notify`. False if the time-out came first.
  Task<bool> wait(Signal& signal, std::optional<Duration> timeout = std::nullopt);
  void notify(Signal& signal);

  /// Starts `task` after the fibers that are ready now. It must own whatever it uses.
  FiberId spawn(Task<> task);
  /// Does nothing to a fiber that has ended. One that has not started never will.
  void cancel(FiberId fiber);

  /// Runs `work(0)` to `work(count - 1)` concurrently, started in order, at most `limit` at once.
  /// The first exception cancels the rest, and is rethrown once they have all ended.
  Task<> run_all(std::size_t count, std::size_t limit, std::function<Task<>(std::size_t)> work);

 private:
  struct Fiber {
    Task<> task;
    std::coroutine_handle<> resume_at;
    std::uint64_t wait = 0;  ///< The wait that it is parked in; 0 when it is not parked.
    bool started = false;
    bool cancelled = false;
    bool timed_out = false;
  };
  struct Park;
  struct Group;

  Signal::Waiter begin_wait();
  bool wake(Signal::Waiter waiter, bool timed_out);
  void advance_clock();
  void resume(FiberId id);
  Task<> run_member(Group& group, std::size_t index);
  void cancel_members(Group& group);

  Trampoline trampoline_;
  Duration now_{0};
  bool follows_real_time_ = false;
  Duration stalled_{0};  ///< Real time that went by while the timers stood still.
  Timestamp origin_ =
      std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  std::mt19937_64 identifiers_{std::random_device("/dev/urandom")()};
  std::minstd_rand jitter_;  // Not seeded: runs must repeat exactly.
  std::uint64_t serial_ = 0;
  FiberId current_ = 0;
  std::deque<FiberId> ready_;
  std::multimap<Duration, Signal::Waiter> timers_;
  std::map<FiberId, Fiber> fibers_;
};

}  // namespace conform::reference
