#include "harness/run/workers.hpp"

#include <future>
#include <stdexcept>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace conform::run {
namespace {

WorkerSettings one_greeting_adapter() {
  return {.adapter = shell_command(
              R"(read -r hello; echo '{"id":0,"protocol":1,"engine":{"name":"e","version":"1"},)"
              R"("features":[]}'; cat >/dev/null)"),
          .jobs = 1};
}

}  // namespace

TEST_CASE("of the waiting tasks, the one that sleeps longest starts first") {
  std::promise<void> all_queued;
  std::vector<int> order;
  Workers workers(one_greeting_adapter(), 1);
  workers.submit([&](Worker&) { all_queued.get_future().wait(); }, 99);
  for (const int sleep_ms : {0, 30, 10}) {
    workers.submit([&order, sleep_ms](Worker&) { order.push_back(sleep_ms); }, sleep_ms);
  }
  all_queued.set_value();
  workers.wait();
  CHECK(order == std::vector{30, 10, 0});
}

TEST_CASE("what a task throws stops the work, and reaches the caller") {
  Workers workers(one_greeting_adapter(), 1);
  workers.submit([](Worker&) { throw std::range_error("task"); });
  CHECK_THROWS_AS(workers.wait(), std::range_error);
  CHECK_FALSE(workers.submit([](Worker&) {}));
}

TEST_CASE("an adapter that will not start is reported with its standard error") {
  Workers workers({.adapter = shell_command("echo no engine | tr e E >&2")}, 1);
  CHECK_THROWS_WITH(workers.engine(), Catch::Matchers::ContainsSubstring("no EnginE"));
}

}  // namespace conform::run
