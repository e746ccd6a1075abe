#include "harness/judge/claims/query_watch.hpp"

#include <condition_variable>
#include <cstdlib>
#include <format>
#include <fstream>
#include <iostream>
#include <mutex>
#include <set>
#include <thread>

#include <pthread.h>
#include <unistd.h>

namespace conform::judge {
namespace {

/// Processor time, so that a busy machine changes no verdict.
constexpr std::chrono::seconds max_query_time{10};
/// How far the process may grow while one query runs.
constexpr std::size_t max_query_bytes = std::size_t{1} << 30U;
/// Time for a builtin to finish with the largest value that fits in that memory.
constexpr std::chrono::seconds time_to_stop{5};
/// Short enough that a query which doubles its value again and again is caught in time.
constexpr std::chrono::milliseconds between_inspections{20};

std::size_t resident_bytes() {
  std::size_t mapped_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace

std::string past_query_limit(std::string_view claim, std::string_view limit) {
  return std::format("the query of `{}` passed the limit of {}", claim, limit);
}

/// The one thread that looks at every running query.
class QueryWatch::Watcher {
 public:
  static Watcher& instance() {
    static Watcher watcher;
    return watcher;
  }

  std::mutex mutex;
  std::set<QueryWatch*> watches;

 private:
  void inspect_until(const std::stop_token& end) {
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    while (!never.wait_for(lock, end, between_inspections, [&] { return end.stop_requested(); })) {
      for (QueryWatch* watch : watches) {
        watch->inspect();
      }
    }
  }

  std::jthread thread_{[this](const std::stop_token& end) { inspect_until(end); }};
};

QueryWatch::QueryWatch(std::string claim, std::function<void()> stop)
    : claim_(std::move(claim)), stop_(std::move(stop)) {
  pthread_getcpuclockid(pthread_self(), &clock_);
  const std::scoped_lock lock(Watcher::instance().mutex);
  Watcher::instance().watches.insert(this);
}

QueryWatch::~QueryWatch() {
  const std::scoped_lock lock(Watcher::instance().mutex);
  Watcher::instance().watches.erase(this);
}

std::string QueryWatch::complaint() const {
  const std::scoped_lock lock(Watcher::instance().mutex);
  return complaint_;
}

void QueryWatch::inspect() {
  timespec spent{};
  clock_gettime(clock_, &spent);
  const Usage now{std::chrono::seconds(spent.tv_sec) + std::chrono::nanoseconds(spent.tv_nsec),
                  resident_bytes()};
  if (!complaint_.empty()) {
    if (now.time - stopped_at_ > time_to_stop) {
      std::cerr << "conform: " << complaint_ << ", and cannot be stopped\n";
      std::_Exit(2);
    }
    return;
  }
  const Usage before = first_seen_.value_or(now);
  first_seen_ = before;
  if (now.time - before.time > max_query_time) {
    complaint_ =
        past_query_limit(claim_, std::format("{} s of processor time", max_query_time.count()));
  } else if (now.bytes > before.bytes + max_query_bytes) {
    complaint_ = past_query_limit(claim_, std::format("{} MiB of memory", max_query_bytes >> 20U));
  }
  if (!complaint_.empty()) {
    stopped_at_ = now.time;
    stop_();
  }
}

}  // namespace conform::judge
