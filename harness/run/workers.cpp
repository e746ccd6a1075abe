#include "harness/run/workers.hpp"

#include <algorithm>
#include <condition_variable>
#include <format>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "harness/base/parallel.hpp"
#include "harness/process/interruption.hpp"
#include "harness/run/messages.hpp"

namespace conform::run {
namespace {

/// The queue is long enough to find a sleeping case early in a run, and short enough to bound
/// memory.
constexpr std::size_t queue_capacity = 256;
/// An interpreted adapter takes as long to start as to run dozens of cases.
constexpr std::size_t tasks_worth_a_worker = 16;
/// A case that is written to sleep, and has run for this long, leaves its core idle. An engine with
/// a virtual clock finishes sooner.
constexpr std::chrono::milliseconds asleep_after{100};
/// An interpreter or a JVM is still slow during its first cases. Another adapter therefore pays
/// only if it overlaps this much sleep, and several times the wait for the first one's greeting.
constexpr std::chrono::milliseconds least_sleep_worth_a_worker{3000};
constexpr int greetings_worth_a_worker = 5;
/// Beyond this, starting adapters costs more than overlapping their sleeps gains.
constexpr std::size_t most_workers_a_core = 3;

}  // namespace

Worker::Worker(const WorkerSettings& settings)
    : settings_(settings), adapter_(settings.adapter, settings.timeout_seconds) {
  keys_.add_command(settings.adapter.arguments);
}

protocol::Description Worker::start() {
  try {
    adapter_.start();
  } catch (const AdapterFault& fault) {
    const std::string errors = adapter_.take_standard_error();
    throw std::runtime_error(keys_.hidden_in(
        std::format("`{}` did not start: {}{}{}", settings_.adapter.text, fault.what(),
                    errors.empty() ? "" : "\nIts standard error:\n", errors)));
  }
  return adapter_.describe();
}

Execution Worker::execute(const judge::PreparedCase& prepared) {
  Execution execution;
  try {
    adapter_.start();
    execution = run::execute(prepared, adapter_, loopback_, settings_.rules,
                             {settings_.adapter.arguments, [this] { adapter_.let_exit(); }});
  } catch (const AdapterFault& fault) {
    execution.result = result_for(*prepared.source);
    execution.result.conclude(Verdict::error, fault.category, fault.what());
  }
  execution.result.standard_error = adapter_.take_standard_error();
  keys_.hide_in_result(execution.result);
  return execution;
}

class Workers::Pool {
 public:
  Pool(WorkerSettings settings, std::size_t expected_tasks) : settings_(std::move(settings)) {
    const std::scoped_lock lock(mutex_);
    while (seats_.size() < std::max<std::size_t>(1, worth_starting(expected_tasks))) {
      add_worker();
    }
    foreman_ = std::jthread([this] { add_workers_as_needed(); });
  }

  ~Pool() {
    stop(nullptr);
    foreman_.join();
    seats_.clear();
  }

  const protocol::Description& engine() {
    std::unique_lock lock(mutex_);
    settled_.wait(lock, [this] { return engine_ || stopped_; });
    if (!engine_) {
      std::rethrow_exception(failure_ ? failure_ : std::make_exception_ptr(Interrupted{}));
    }
    return *engine_;
  }

  bool submit(Task task, double sleep_ms) {
    std::unique_lock lock(mutex_);
    room_.wait(lock, [this] { return queue_.size() < queue_capacity || stopped_; });
    if (stopped_) {
      return false;
    }
    waiting_sleep_ += queue_.emplace(Sleep(sleep_ms), std::move(task))->first;
    work_.notify_one();
    if (short_of_workers(Clock::now())) {
      demand_.notify_one();
    }
    return true;
  }

  void wait() {
    std::unique_lock lock(mutex_);
    settled_.wait(lock,
                  [this] { return running_ == 0 && (stopped_ || (engine_ && queue_.empty())); });
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

 private:
  using Sleep = std::chrono::duration<double, std::milli>;

  /// A worker's thread.
  struct Seat {
    /// From this time on, its present case is taken to be sleeping and to leave its core free.
    std::optional<Clock::time_point> asleep_from;
    std::jthread thread;
  };

  [[nodiscard]] std::size_t worth_starting(std::size_t tasks) const {
    return settings_.jobs > 0 ? std::min<std::size_t>(settings_.jobs, tasks)
                              : std::min(cores_, 1 + (tasks / tasks_worth_a_worker));
  }

  [[nodiscard]] bool short_of_workers(Clock::time_point now) const {
    if (!engine_ || queue_.size() <= seats_.size() - running_) {
      return false;
    }
    std::size_t wanted = worth_starting(queue_.size() + running_);
    if (settings_.jobs == 0) {
      for (const Seat& seat : seats_) {
        wanted += seat.asleep_from && *seat.asleep_from <= now ? 1 : 0;
      }
      wanted = std::min(wanted, cores_ * most_workers_a_core);
    }
    return seats_.size() < wanted;
  }

  void add_worker() {
    const bool first = seats_.empty();
    Seat& seat = seats_.emplace_back();
    seat.thread = std::jthread([this, &seat, first] { keep_failure([&] { work(seat, first); }); });
  }

  void add_workers_as_needed() {
    keep_failure([this] {
      std::unique_lock lock(mutex_);
      while (!stopped_) {
        const Clock::time_point now = Clock::now();
        while (short_of_workers(now)) {
          add_worker();
        }
        Clock::time_point next = now + std::chrono::hours(24);
        for (const Seat& seat : seats_) {
          next = seat.asleep_from > now ? std::min(next, *seat.asleep_from) : next;
        }
        demand_.wait_until(lock, next);
      }
    });
  }

  /// The first adapter must start. Should a later one fail to, that costs only the case it takes.
  void greet(Worker& worker, bool first) {
    try {
      const Clock::time_point began = Clock::now();
      protocol::Description description = worker.start();
      if (first) {
        const std::scoped_lock lock(mutex_);
        engine_ = std::move(description);
        sleep_worth_a_worker_ =
            std::max(sleep_worth_a_worker_, greetings_worth_a_worker * (Clock::now() - began));
        wake_everybody();
      }
    } catch (const std::runtime_error&) {
      if (first) {
        throw;
      }
    }
  }

  void work(Seat& seat, bool first) {
    Worker worker(settings_);
    greet(worker, first);
    while (Task task = take_task(seat)) {
      keep_failure([&] {
        if (interrupted()) {
          throw Interrupted{};
        }
        task(worker);
      });
      task = nullptr;
      const std::scoped_lock lock(mutex_);
      seat.asleep_from.reset();
      if (--running_ == 0) {
        settled_.notify_all();
      }
    }
  }

  Task take_task(Seat& seat) {
    std::unique_lock lock(mutex_);
    work_.wait(lock, [this] { return stopped_ || (engine_ && !queue_.empty()); });
    if (stopped_) {
      return nullptr;
    }
    auto next = queue_.extract(queue_.begin());
    ++running_;
    waiting_sleep_ -= next.key();
    const Clock::duration patience =
        waiting_sleep_ > sleep_worth_a_worker_ ? asleep_after : sleep_worth_a_worker_;
    if (next.key() > patience) {
      seat.asleep_from = Clock::now() + patience;
      demand_.notify_one();
    }
    room_.notify_one();
    return std::move(next.mapped());
  }

  /// Whatever escapes `action` stops all the work.
  void keep_failure(const std::function<void()>& action) {
    try {
      action();
    } catch (const Interrupted&) {
      stop(nullptr);
    } catch (...) {
      stop(std::current_exception());
    }
  }

  void stop(const std::exception_ptr& failure) {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    failure_ = failure_ ? failure_ : failure;
    wake_everybody();
  }

  void wake_everybody() {
    for (std::condition_variable* condition : {&work_, &room_, &demand_, &settled_}) {
      condition->notify_all();
    }
  }

  const WorkerSettings settings_;
  const std::size_t cores_ = available_cores();

  std::mutex mutex_;
  std::condition_variable work_;     ///< Workers wait here for a task.
  std::condition_variable room_;     ///< `submit` waits here while the queue is full.
  std::condition_variable demand_;   ///< The foreman waits here until a worker may be needed.
  std::condition_variable settled_;  ///< `engine` and `wait` wait here.
  /// The waiting tasks. The one that sleeps longest is first, and equals keep their order.
  std::multimap<Sleep, Task, std::greater<>> queue_;
  Sleep waiting_sleep_{};
  /// A worker is added when the waiting cases are to sleep this long in all, or one case has.
  Clock::duration sleep_worth_a_worker_ = least_sleep_worth_a_worker;
  std::size_t running_ = 0;
  bool stopped_ = false;
  std::exception_ptr failure_;
  std::optional<protocol::Description> engine_;
  std::list<Seat> seats_;
  /// The thread that adds workers while the run goes on.
  std::jthread foreman_;
};

Workers::Workers(WorkerSettings settings, std::size_t expected_tasks)
    : pool_(std::make_unique<Pool>(std::move(settings), expected_tasks)) {}

Workers::~Workers() = default;

const protocol::Description& Workers::engine() {
  return pool_->engine();
}

bool Workers::submit(Task task, double sleep_ms) {
  return pool_->submit(std::move(task), sleep_ms);
}

void Workers::wait() {
  pool_->wait();
}

}  // namespace conform::run
