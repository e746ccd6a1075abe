#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <variant>

#include "adapter/reference/runtime/error.hpp"
#include "adapter/reference/runtime/scheduler.hpp"

namespace conform::ensemble {

/// The task index of what happens outside every task. Tasks count from 1.
inline constexpr int unknown_task = -1;

/// An agent at work, on a task or on something that was delegated within one.
struct Work {
  int task_index = unknown_task;
  std::string role;
  std::string description;
  std::string model_name;  ///< Empty when nobody declared one.
};

struct RunStarted {
  std::string name;
  std::string workflow;
  std::size_t total_tasks = 0;
};

struct RunEnded {
  reference::ErrorPtr error;
};

struct TaskStarted {
  Work work;
};

struct TaskEnded {
  Work work;
  reference::ErrorPtr error;
};

struct IterationStarted {
  Work work;
  int index = 0;
  std::string provider;
};

struct IterationCompleted {
  [[nodiscard]] const char* response_type() const {
    return tool_requests == 0 ? "FINAL_ANSWER" : "TOOL_CALLS";
  }

  Work work;
  int index = 0;
  std::size_t tool_requests = 0;
  std::int64_t input_tokens = 0;   ///< Negative when unknown.
  std::int64_t output_tokens = 0;  ///< Likewise.
};

/// Design 31 has no such event, but without one nothing could end a failed iteration's span.
struct IterationFailed {
  Work work;
  reference::ErrorPtr error;
};

/// Sent after the call.
struct ToolCalled {
  Work work;
  std::string name;
  std::string outcome;  ///< `SUCCESS`, `FAILURE` or `ERROR`.
  reference::Duration duration{};
};

struct DelegationStarted {
  std::string delegator;
  Work work;  ///< The worker's.
};

struct DelegationEnded {
  Work work;
  reference::ErrorPtr error;
};

using Event =
    std::variant<RunStarted, RunEnded, TaskStarted, TaskEnded, IterationStarted, IterationCompleted,
                 IterationFailed, ToolCalled, DelegationStarted, DelegationEnded>;

/// Called in the execution path. An `Error` from one disturbs neither the run nor other listeners.
using Listener = std::function<void(const Event&)>;

}  // namespace conform::ensemble
