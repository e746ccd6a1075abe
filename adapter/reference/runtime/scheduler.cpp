#include "adapter/reference/runtime/scheduler.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>
#include <thread>

namespace conform::reference {

Duration from_ms(double milliseconds) {
  // A year: longer than any wait that means something, and far from overflowing the clock.
  constexpr double longest = 365.0 * 24 * 60 * 60 * 1000;
  return std::chrono::round<Duration>(
      std::chrono::duration<double, std::milli>(std::clamp(milliseconds, 0.0, longest)));
}

double to_ms(Duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

/// Suspends the current fiber until something wakes it. Gives false on a time-out.
struct Scheduler::Park {
  Fiber& fiber;

  bool await_ready() const { return fiber.cancelled && fiber.wait != 0; }
  void await_suspend(std::coroutine_handle<> handle) const { fiber.resume_at = handle; }
  bool await_resume() const {
    fiber.wait = 0;
    if (std::exchange(fiber.cancelled, false)) {
      throw Cancelled{};
    }
    return !std::exchange(fiber.timed_out, false);
  }
};

/// The fibers of one `run_all`.
struct Scheduler::Group {
  std::function<Task<>(std::size_t)> work;
  std::map<std::size_t, FiberId> running;
  std::exception_ptr failure;
  Signal member_ended;
};

void Scheduler::run(Task<> main) {
  const FiberId id = spawn(std::move(main));
  while (fibers_.contains(id)) {
    if (ready_.empty()) {
      advance_clock();
    }
    const FiberId next = ready_.front();
    ready_.pop_front();
    resume(next);
  }
}

void Scheduler::advance_clock() {
  while (!timers_.empty() && (ready_.empty() || timers_.begin()->first <= now_)) {
    const auto [due, waiter] = *timers_.begin();
    timers_.erase(timers_.begin());
    if (wake(waiter, true)) {
      now_ = due;
    }
  }
  if (ready_.empty()) {
    throw std::runtime_error("the plan deadlocks: every task waits for another one");
  }
}

void Scheduler::resume(FiberId id) {
  const auto found = fibers_.find(id);
  if (found == fibers_.end()) {
    return;
  }
  if (follows_real_time_) {
    std::this_thread::sleep_until(origin_ + now());
    stalled_ = std::max<Duration>(stalled_, std::chrono::system_clock::now() - origin_ - now_);
  }
  Fiber& fiber = found->second;
  fiber.started = true;
  current_ = id;
  trampoline_.next = fiber.resume_at;
  while (const auto next = std::exchange(trampoline_.next, {})) {
    next.resume();
  }
  if (!fiber.task.done()) {
    return;
  }
  Task<> ended = std::move(fiber.task);
  fibers_.erase(found);
  try {
    ended.await_resume();
  } catch (const Cancelled&) {
    return;  // The normal end of a cancelled fiber.
  }
}

Timestamp Scheduler::timestamp() {
  origin_ += Duration{1};
  return origin_ + now();
}

std::string Scheduler::new_uuid() {
  const std::uint64_t high = identifiers_();
  const std::uint64_t low = identifiers_();
  return std::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32U, (high >> 16U) & 0xffffU,
                     high & 0xfffU, ((low >> 48U) & 0x3fffU) | 0x8000U, low & 0xffffffffffffU);
}

double Scheduler::jitter() {
  return std::uniform_real_distribution<double>()(jitter_);
}

Signal::Waiter Scheduler::begin_wait() {
  fibers_.at(current_).wait = ++serial_;
  return {.fiber = current_, .wait = serial_};
}

bool Scheduler::wake(Signal::Waiter waiter, bool timed_out) {
  const auto found = fibers_.find(waiter.fiber);
  if (found == fibers_.end() || found->second.wait != waiter.wait) {
    return false;
  }
  found->second.wait = 0;
  found->second.timed_out = timed_out;
  ready_.push_back(waiter.fiber);
  return true;
}

Task<> Scheduler::sleep(Duration duration) {
  Signal never;
  co_await wait(never, duration);
}

Task<> Scheduler::yield() {
  wake(begin_wait(), false);
  co_await Park{fibers_.at(current_)};
}

Task<bool> Scheduler::wait(Signal& signal, std::optional<Duration> timeout) {
  const Signal::Waiter waiter = begin_wait();
  signal.waiters_.push_back(waiter);
  if (timeout) {
    timers_.emplace(now_ + std::max(*timeout, Duration::zero()), waiter);
  }
  co_return co_await Park{fibers_.at(current_)};
}

void Scheduler::notify(Signal& signal) {
  for (const Signal::Waiter& waiter : std::exchange(signal.waiters_, {})) {
    wake(waiter, false);
  }
}

FiberId Scheduler::spawn(Task<> task) {
  const FiberId id = ++serial_;
  const auto start = task.root_on(trampoline_);
  fibers_.emplace(id, Fiber{.task = std::move(task), .resume_at = start});
  ready_.push_back(id);
  return id;
}

void Scheduler::cancel(FiberId fiber) {
  const auto found = fibers_.find(fiber);
  if (found == fibers_.end()) {
    return;
  }
  if (!found->second.started) {
    fibers_.erase(found);
    return;
  }
  found->second.cancelled = true;
  if (found->second.wait != 0) {
    wake({.fiber = fiber, .wait = found->second.wait}, false);
  }
}

Task<> Scheduler::run_member(Group& group, std::size_t index) {
  try {
    co_await group.work(index);
  } catch (...) {
    if (!group.failure) {
      group.failure = std::current_exception();
    }
  }
  group.running.erase(index);
  notify(group.member_ended);
}

void Scheduler::cancel_members(Group& group) {
  for (auto member = group.running.begin(); member != group.running.end();) {
    cancel(member->second);
    member = fibers_.contains(member->second) ? std::next(member) : group.running.erase(member);
  }
}

Task<> Scheduler::run_all(std::size_t count, std::size_t limit,
                          std::function<Task<>(std::size_t)> work) {
  Group group;
  group.work = std::move(work);
  std::size_t started = 0;
  bool cancelling = false;
  while (true) {
    if (group.failure && !std::exchange(cancelling, true)) {
      cancel_members(group);
    }
    for (; !group.failure && started < count && group.running.size() < limit; ++started) {
      group.running[started] = spawn(run_member(group, started));
    }
    if (group.running.empty()) {
      break;
    }
    try {
      co_await wait(group.member_ended);
    } catch (const Cancelled&) {
      group.failure = std::current_exception();
    }
  }
  if (group.failure) {
    std::rethrow_exception(group.failure);
  }
}

}  // namespace conform::reference
