#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "harness/judge/assertions/secrets.hpp"
#include "harness/run/adapter_process.hpp"
#include "harness/run/execution.hpp"

namespace conform::run {

struct WorkerSettings {
  AdapterCommand adapter;
  /// For the adapter's answer to one plan. The spec's slowest case sleeps for two seconds.
  double timeout_seconds = 30;
  /// The most adapters to run at once. 0 is one a core, and more while cases sleep.
  int jobs = 0;
  std::vector<std::string> rules{"structure"};
};

/// An adapter process, with all that it takes to run cases on it, one at a time.
class Worker {
 public:
  explicit Worker(const WorkerSettings& settings);

  /// Starts the adapter and returns its greeting. Throws std::runtime_error, with the command and
  /// its standard error, if it will not start.
  protocol::Description start();

  /// As `run::execute`, with the adapter's standard error attached, and a restart if one is due.
  Execution execute(const judge::PreparedCase& prepared);

 private:
  const WorkerSettings& settings_;
  /// Its own, so that a request to no case's URL is known to be this worker's.
  Loopback loopback_;
  AdapterProcess adapter_;
  /// Those in the adapter's command, which its output may repeat.
  judge::Secrets keys_;
};

/// Runs tasks on workers, each on a thread of its own, and starts no more of them than there is
/// work for. A signal under an InterruptionGuard drops the tasks that have not finished.
class Workers {
 public:
  using Task = std::function<void(Worker&)>;

  /// Starts adapters at once, as many as `expected_tasks` is worth, so that they are ready in time.
  Workers(WorkerSettings settings, std::size_t expected_tasks);
  /// Drops the waiting tasks, and ends the adapters.
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  /// Waits for the first adapter's greeting. Throws std::runtime_error if it will not start, and
  /// Interrupted.
  const protocol::Description& engine();

  /// Queues a task, from any thread but a worker's. Those that sleep longest start first. It waits
  /// while the queue is full, which bounds memory. Returns false once the work has been stopped.
  bool submit(Task task, double sleep_ms = 0);

  /// Waits until no task is waiting or running. Throws what `engine` or a task threw, but not
  /// Interrupted. More tasks may be submitted afterwards.
  void wait();

 private:
  class Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace conform::run
