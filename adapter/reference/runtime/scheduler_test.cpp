#include "adapter/reference/runtime/scheduler.hpp"

#include <string>

#include <catch2/catch_test_macros.hpp>

#include "adapter/reference/runtime/error.hpp"

namespace conform::reference {
namespace {

Task<int> count_down(int depth) {
  if (depth == 0) {
    co_return 0;
  }
  co_return 1 + co_await count_down(depth - 1);
}

/// Sleeps, and notes whether it woke or was cancelled.
Task<> noted_sleep(Scheduler& scheduler, int milliseconds, std::string& notes) {
  try {
    co_await scheduler.sleep(from_ms(milliseconds));
  } catch (const Cancelled&) {
    notes += "cancelled " + std::to_string(milliseconds) + ", ";
    throw;
  }
  notes += "woke " + std::to_string(milliseconds) + ", ";
}

TEST_CASE("tasks nest deeper than the machine stack would allow") {
  Scheduler scheduler;
  int depth = 0;
  const auto main = [&]() -> Task<> { depth = co_await count_down(500'000); };
  scheduler.run(main());
  CHECK(depth == 500'000);
}

TEST_CASE("concurrent work keeps to its limit and wakes in the order of the virtual clock") {
  Scheduler scheduler;
  std::string notes;
  const std::vector<int> sleeps{30, 10, 5};
  scheduler.run(scheduler.run_all(
      3, 2, [&](std::size_t index) { return noted_sleep(scheduler, sleeps[index], notes); }));
  CHECK(notes == "woke 10, woke 5, woke 30, ");
  CHECK(scheduler.now() == from_ms(30));
}

TEST_CASE("a failure cancels the work that is running, at any depth, and starts no more") {
  Scheduler scheduler;
  std::string notes;
  const auto work = [&](std::size_t index) -> Task<> {
    if (index == 1) {
      co_await noted_sleep(scheduler, 1, notes);
      throw Error("RuntimeError", "", "failed");
    }
    co_await scheduler.run_all(1, 1,
                               [&](std::size_t) { return noted_sleep(scheduler, 50, notes); });
  };
  CHECK_THROWS_AS(scheduler.run(scheduler.run_all(3, 2, work)), Error);
  CHECK(notes == "woke 1, cancelled 50, ");
  CHECK(scheduler.now() == from_ms(1));
}

TEST_CASE("a wait that nothing can end is reported") {
  Scheduler scheduler;
  Signal never;
  const auto main = [&]() -> Task<> { co_await scheduler.wait(never); };
  CHECK_THROWS_AS(scheduler.run(main()), std::runtime_error);
}

}  // namespace
}  // namespace conform::reference
