#include "harness/judge/claims/batches.hpp"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <format>
#include <mutex>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "harness/judge/claims/linker.hpp"
#include "harness/judge/claims/queries.hpp"

namespace conform::judge {
namespace {

/// A larger program takes longer to compile for each query, and longer to start.
constexpr std::size_t most_queries_a_batch = 64;
/// A thread waits this long for a program that is in use, and then compiles a copy.
constexpr std::chrono::milliseconds wait_for_program{3};

/// `env` and `$ENV` are hidden, so that a verdict depends on the evidence alone. A `halt` would
/// read as a query that selects nothing.
constexpr const char* preamble =
    ". as [$block, $evidence, $case, $plan, $mocks, $written, $within, $here, $name, $__choice, "
    "$ENV] | def env: null; def halt: error(\"the query halted\"); def halt_error: halt; "
    "def halt_error(code): halt; $block | ";

using Program = std::unique_ptr<jq_state, decltype([](jq_state* state) { jq_teardown(&state); })>;

/// One query that runs the `$__choice`th of these, which are numbered from `first`.
std::string choice_among(std::span<const std::string> queries, std::size_t first) {
  if (queries.size() == 1) {
    return "(" + queries.front() + "\n)";
  }
  const std::size_t half = queries.size() / 2;
  return std::format("if $__choice < {} then {} else {} end", first + half,
                     choice_among(queries.first(half), first),
                     choice_among(queries.subspan(half), first + half));
}

void keep_first_fault(void* faults, jv message) {
  auto& text = *static_cast<std::string*>(faults);
  const Json line = parse_json(JqValue(message).json_text());
  text = text.empty() && line.is_string() ? line.get<std::string>() : text;
}

Program compiled(const std::vector<std::string>& queries) {
  Program program(jq_init());
  std::string fault;
  jq_set_error_cb(program.get(), keep_first_fault, &fault);
  if (jq_compile(program.get(), (preamble + linked_text(choice_among(queries, 0))).c_str()) == 0) {
    throw QueryInvalid("the query `" + queries.front() +
                       "` does not compile: " + fault.substr(0, fault.find(" at <top-level>")));
  }
  jq_set_error_cb(program.get(), nullptr, nullptr);
  return program;
}

/// Queries that are compiled together.
struct Batch {
  std::vector<std::string> queries;
  /// It takes no more queries, since it is to be compiled.
  bool closed = false;

  void compile_once() {
    const std::scoped_lock lock(mutex_);
    if (!is_compiled_) {
      idle_.push_back(compiled(queries));
      is_compiled_ = true;
    }
  }

  std::shared_ptr<jq_state> borrow() {
    compile_once();
    std::unique_lock lock(mutex_);
    Program program;
    if (returned_.wait_for(lock, wait_for_program, [this] { return !idle_.empty(); })) {
      program = std::move(idle_.back());
      idle_.pop_back();
    }
    lock.unlock();
    return {program ? program.release() : compiled(queries).release(), [this](jq_state* finished) {
              // The next borrower must not share the input's values with this thread.
              jq_start(finished, jv_null(), 0);
              const std::scoped_lock returning(mutex_);
              idle_.emplace_back(finished);
              returned_.notify_one();
            }};
  }

 private:
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<Program> idle_;
  bool is_compiled_ = false;
};

struct Batches {
  struct Place {
    Batch* batch = nullptr;
    std::size_t choice = 0;
    std::string code;
  };

  std::mutex mutex;
  std::deque<Batch> all;
  std::unordered_map<std::string, Place> places;
  /// The batch that announced queries join.
  Batch* open = nullptr;

  /// A new query joins `batch`, which is replaced first if it can take no more.
  const Place& place_of(const std::string& query, Batch*& batch) {
    const auto [entry, is_new] = places.try_emplace(query);
    if (is_new) {
      if (batch == nullptr || batch->closed || batch->queries.size() == most_queries_a_batch) {
        batch = &all.emplace_back();
      }
      entry->second = {batch, batch->queries.size(), linked_text(query)};
      batch->queries.push_back(query);
    }
    return entry->second;
  }
};

Batches& query_batches() {
  static Batches batches;
  return batches;
}

}  // namespace

void announce_query(const std::string& query) {
  Batches& batches = query_batches();
  const std::scoped_lock lock(batches.mutex);
  batches.place_of(query, batches.open);
}

void compile_announced_queries() {
  Batches& batches = query_batches();
  std::unique_lock lock(batches.mutex);
  for (std::size_t index = 0; index < batches.all.size(); ++index) {
    if (Batch& batch = batches.all[index]; !std::exchange(batch.closed, true)) {
      lock.unlock();
      batch.compile_once();
      lock.lock();
    }
  }
}

BorrowedProgram borrow_program(const std::string& query) {
  Batches& batches = query_batches();
  std::unique_lock lock(batches.mutex);
  Batch* alone = nullptr;
  const auto& [batch, choice, code] = batches.place_of(query, alone);
  batch->closed = true;
  lock.unlock();
  return {batch->borrow(), choice, code};
}

}  // namespace conform::judge
