#include "harness/base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include <sched.h>

namespace conform {

std::size_t available_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0
             ? static_cast<std::size_t>(CPU_COUNT(&allowed))
             : std::max(1U, std::thread::hardware_concurrency());
}

bool parallel_while(std::size_t count, const std::function<bool(std::size_t)>& step) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> going = true;
  const auto work = [&] {
    try {
      for (std::size_t index = next++; index < count && going; index = next++) {
        if (!step(index)) {
          going = false;
        }
      }
    } catch (...) {
      going = false;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min(available_cores(), count)) {
    // Where no thread can be started, `get` does the work instead.
    others.push_back(std::async(std::launch::async | std::launch::deferred, work));
  }
  work();
  std::ranges::for_each(others, &std::future<void>::get);
  return going;
}

}  // namespace conform
