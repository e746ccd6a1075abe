#include "harness/base/parallel.hpp"

#include <atomic>
#include <stdexcept>
#include <thread>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <sched.h>

namespace conform {

TEST_CASE("the parallel loop visits each index once") {
  std::vector<int> visits(1000);
  CHECK(parallel_while(visits.size(), [&](std::size_t index) { return ++visits[index] > 0; }));
  CHECK(visits == std::vector(1000, 1));
  CHECK(parallel_while(0, [](std::size_t) { return false; }));
}

TEST_CASE("the parallel loop stops at a step that declines or throws") {
  std::atomic<std::size_t> calls = 0;
  CHECK_FALSE(parallel_while(100'000, [&](std::size_t) { return ++calls == 0; }));
  CHECK(calls <= available_cores());
  CHECK_THROWS_AS(parallel_while(9, [](std::size_t) -> bool { throw std::range_error("step"); }),
                  std::range_error);
}

TEST_CASE("the parallel loop starts no thread where only one core is allowed") {
  bool stayed = false;
  std::jthread([&] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    const auto caller = std::this_thread::get_id();
    stayed = available_cores() == 1 &&
             parallel_while(99, [&](std::size_t) { return std::this_thread::get_id() == caller; });
  }).join();
  CHECK(stayed);
}

}  // namespace conform
