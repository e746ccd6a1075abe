#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {

/// What a caller can do about an error at the turn's boundary (harness §7).
enum class Bucket : std::uint8_t { session_terminating, retryable_transient, user_correctable };

Bucket bucket_of(const Error& error);
std::string_view bucket_name(Bucket bucket);

/// Routes signals back to the invocations that wait for them (harness §6). A service of the engine.
class SignalCoordinator {
 public:
  /// Raises `harness_signal_subscription_failed` if another invocation waits for the same signal,
  /// since an arrival could then not be routed.
  void subscribe(const std::string& signal_id, const std::string& invocation_id);

  /// The paused invocation that a signal's `invocation_id` or `signal_id` names. Raises
  /// `harness_signal_correlation_failed` if there is none.
  std::string resolve(const Json& signal) const;

  void unsubscribe(const std::string& invocation_id);

 private:
  std::map<std::string, std::string> invocation_by_signal_;
};

/// The action's `turn`, where a harness reports what it did.
Json& turn_of(const Context& context);

/// Makes one invoke call with these arguments, under the spec's names, and subscribes to its signal
/// if it suspends. The outcome is in the action's result; an error is raised as well.
Task<> take_turn(Json arguments, Context& context);

/// The signal-resume path (harness §3.3). A signal that the engine refuses can be sent again.
Task<> resume_turn(Json signal, Json signal_payload, Context& context);

/// The descriptor of a turn that suspended.
Json awaited_signal(const Context& context);

}  // namespace conform::reference
