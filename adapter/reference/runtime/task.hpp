#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace conform::reference {

/// Names the coroutine to resume next. Calls and returns between tasks bounce off it, so that the
/// machine stack stays flat however deep the tasks nest.
struct Trampoline {
  std::coroutine_handle<> next;
};

/// The part of a task's promise that does not depend on its result type.
struct TaskFrame {
  struct ReturnToCaller : std::suspend_always {
    template <class Promise>
    void await_suspend(std::coroutine_handle<Promise> finished) const noexcept {
      finished.promise().trampoline->next = finished.promise().caller;
    }
  };

  std::suspend_always initial_suspend() const noexcept { return {}; }
  ReturnToCaller final_suspend() const noexcept { return {}; }
  void unhandled_exception() noexcept { failure = std::current_exception(); }

  Trampoline* trampoline = nullptr;
  std::coroutine_handle<> caller;
  std::exception_ptr failure;
};

template <class T>
struct TaskResult {
  void return_value(T result) { value.emplace(std::move(result)); }
  T take() { return std::move(*value); }

  std::optional<T> value;
};

template <>
struct TaskResult<void> {
  void return_void() const {}
  void take() const {}
};

/// A coroutine that starts when it is awaited. Awaiting one is a plain call: other fibers run only
/// when it sleeps, yields or waits. Reference parameters must outlive the `co_await`.
template <class T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : TaskFrame, TaskResult<T> {
    Task get_return_object() {
      return Task(std::coroutine_handle<promise_type>::from_promise(*this));
    }
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task() {
    if (handle_) {
      handle_.destroy();
    }
  }

  /// Makes this the root task of a fiber, and gives the handle that starts it.
  std::coroutine_handle<> root_on(Trampoline& trampoline) {
    handle_.promise().trampoline = &trampoline;
    return handle_;
  }
  bool done() const { return handle_.done(); }

  bool await_ready() const noexcept { return false; }
  template <class Promise>
  void await_suspend(std::coroutine_handle<Promise> caller) noexcept {
    Trampoline& trampoline = *caller.promise().trampoline;
    handle_.promise().caller = caller;
    trampoline.next = root_on(trampoline);
  }
  T await_resume() {
    if (handle_.promise().failure) {
      std::rethrow_exception(handle_.promise().failure);
    }
    return handle_.promise().take();
  }

 private:
  explicit Task(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

}  // namespace conform::reference
