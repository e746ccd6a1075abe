#include "harness/process/child.hpp"

#include <csignal>

#include <catch2/catch_test_macros.hpp>

#include "harness/process/line_process.hpp"

namespace conform {
namespace {

constexpr double patience_seconds = 120;

Child adopting_shell(const std::string& script) {
  return {{"/bin/sh", "-c", script}, inherited_environment(), {0, 1, 2}, Child::Orphans::adopted};
}

TEST_CASE("a child's status or signal is reported, even if SIGCHLD was ignored") {
  std::signal(SIGCHLD, SIG_IGN);
  for (const auto& [script, text] : {std::pair{"exit 3", "exited with status 3"},
                                     {"kill -9 $$", "was killed by signal 9 (Killed)"}}) {
    Child child = adopting_shell(script);
    REQUIRE(child.wait_until(&Child::all_have_exited, patience_seconds));
    CHECK(child.kill().text() == text);
  }
}

TEST_CASE("an orphan is waited for, and is ended with the group") {
  Child child = adopting_shell("sleep 600 &");
  REQUIRE(child.wait_until(&Child::has_exited, patience_seconds));
  CHECK_FALSE(child.wait_until(&Child::all_have_exited, 0.02));
  CHECK(child.terminate(patience_seconds).succeeded());
  CHECK(child.all_have_exited());
}

TEST_CASE("a line process answers, and its exit is seen while a descendant holds its output") {
  LineProcess process(
      {"/bin/sh", "-c", "read word; echo $word $NAME; sleep 600 & read word; exit 4"},
      {{"NAME", "wren"}, {"PATH", "/usr/bin:/bin"}});
  const auto deadline = Clock::now() + std::chrono::minutes(2);
  CHECK(process.exchange("hello", deadline, 100).text == "hello wren");
  CHECK(process.exchange("again", deadline, 100).ending == LineProcess::Ending::exited);
  CHECK(process.stop({}) == "exited with status 4");
}

}  // namespace
}  // namespace conform
