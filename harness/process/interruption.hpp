#pragma once

namespace conform {

/// While one exists, SIGINT, SIGTERM, SIGHUP and SIGQUIT ask the work to stop instead of ending the
/// process, so that adapters are ended and finished verdicts are written. Another signal, a few
/// seconds later, ends it at once. At most one guard may exist at a time.
class InterruptionGuard {
 public:
  InterruptionGuard();
  ~InterruptionGuard();
  InterruptionGuard(const InterruptionGuard&) = delete;
  InterruptionGuard& operator=(const InterruptionGuard&) = delete;
};

/// Thrown from a wait that such a signal cut short. It is no std::exception, so that nothing takes
/// it for a fault of the case in hand.
struct Interrupted {};

/// Whether such a signal has arrived.
bool interrupted();

/// A descriptor that becomes readable when it does, and stays so.
int interruption_descriptor();

}  // namespace conform
