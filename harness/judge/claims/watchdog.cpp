#include "harness/judge/claims/watchdog.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <filesystem>
#include <format>
#include <fstream>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/judge/claims/queries.hpp"

namespace conform::judge {
namespace {

/// Processor time, so that a busy machine changes no verdict.
constexpr rlim_t max_query_seconds = 10;
constexpr rlim_t max_query_bytes = rlim_t{1} << 30U;
/// It decides only where a query runs. A query is halted at the second look that finds it running.
constexpr std::chrono::milliseconds between_looks{200};
constexpr int out_of_memory = 3;

/// The one thread that looks at the programs that run in this process.
struct Watchdog {
  std::mutex mutex;
  std::map<jq_state*, int> times_seen;
  std::jthread thread{[this](const std::stop_token& end) {
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    while (!never.wait_for(lock, end, between_looks, [&] { return end.stop_requested(); })) {
      for (auto& [program, times] : times_seen) {
        if (++times >= 2 && jq_halted(program) == 0) {
          jq_halt(program, jv_invalid(), jv_invalid());
        }
      }
    }
  }};
};

void lower_limit(decltype(RLIMIT_CPU) resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

/// The child is a copy of this thread alone. It lets go of the parent's pipes and sockets, whose
/// other ends may be waiting for them to close.
[[noreturn]] void answer_as_child(jq_state* program, const JqValue& input, int pipe) noexcept {
  dup2(pipe, STDOUT_FILENO);
  for (const auto& open : std::vector(std::filesystem::directory_iterator("/proc/self/fd"), {})) {
    if (const int descriptor = std::stoi(open.path().filename()); descriptor > STDERR_FILENO) {
      close(descriptor);
    }
  }
  rlim_t other = 0;
  rlim_t data_pages = 0;
  std::ifstream("/proc/self/statm") >> other >> other >> other >> other >> other >> data_pages;
  lower_limit(RLIMIT_DATA, (data_pages * static_cast<rlim_t>(getpagesize())) + max_query_bytes);
  lower_limit(RLIMIT_CPU, max_query_seconds);
  lower_limit(RLIMIT_CORE, 0);
  jq_set_nomem_handler(program, [](void* /*data*/) { _exit(out_of_memory); }, nullptr);
  std::set_new_handler([] { _exit(out_of_memory); });
  const std::string answer = run_program(program, input);
  for (std::string_view rest = answer; !rest.empty();) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(STDOUT_FILENO, rest.data(), rest.size()));
    rest.remove_prefix(count > 0 ? static_cast<std::size_t>(count) : rest.size());
  }
  _exit(0);
}

}  // namespace

std::optional<std::string> run_briefly(jq_state* program, const JqValue& input) {
  static Watchdog watchdog;
  const auto forget = [](jq_state* watched) {
    const std::scoped_lock lock(watchdog.mutex);
    watchdog.times_seen.erase(watched);
  };
  std::unique_ptr<jq_state, decltype(forget)> watched(program);
  {
    const std::scoped_lock lock(watchdog.mutex);
    watchdog.times_seen[program] = 0;
  }
  std::string answer = run_program(program, input);
  watched.reset();
  return jq_halted(program) != 0 ? std::nullopt : std::optional(std::move(answer));
}

std::string run_confined(jq_state* program, const JqValue& input) {
  std::array<int, 2> ends{-1, -1};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) {
    answer_as_child(program, input, ends[1]);
  }
  close(ends[1]);
  std::string answer;
  std::array<char, 16384> block{};
  for (ssize_t count = 0;
       (count = TEMP_FAILURE_RETRY(read(ends[0], block.data(), block.size()))) > 0;) {
    answer.append(block.data(), static_cast<std::size_t>(count));
  }
  close(ends[0]);
  int status = 0;
  if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child) {
    throw QueryInvalid("no process could be started for a claim's query");
  }
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU) {
    return std::format(R"({{"limit":"{} s of processor time"}})", max_query_seconds);
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) == out_of_memory) {
    return std::format(R"({{"limit":"{} MiB of memory"}})", max_query_bytes >> 20U);
  }
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV) {
    return R"({"limit":"the stack, with a value that nests too deep"})";
  }
  if (status != 0) {
    throw QueryInvalid("the process of a claim's query was killed");
  }
  return answer;
}

}  // namespace conform::judge
