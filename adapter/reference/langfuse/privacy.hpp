#pragma once

#include "adapter/reference/observability/payload.hpp"

namespace conform::reference {

/// What the Langfuse observer may write of the payloads that it harvests (observability §5.5.4,
/// §5.5.5 and §8.4.1).
class LangfusePrivacy {
 public:
  /// `observer` is the plan's section. Raises for a cap that is too small.
  explicit LangfusePrivacy(const Json& observer);

  /// Whether anything harvested could be written. A hook counts, whatever it will return.
  [[nodiscard]] bool has_live_channel() const;
  /// Closes every channel, hooks included.
  void suppress();

  /// A provider call's input, output or error message, within the cap; null if it is withheld.
  [[nodiscard]] Json provider_payload(const Json& value) const;

  /// A trace's input or output: what the hook returns, else the state if that is allowed, else
  /// `stub`.
  [[nodiscard]] Json trace_input(const Json& state, Json stub) const;
  [[nodiscard]] Json trace_output(const Json& state, Json stub) const;

 private:
  [[nodiscard]] Json capped(const Json& value) const;
  [[nodiscard]] Json state_payload(const Json& hook, const Json& state, Json stub) const;

  observability::PayloadCap cap_;
  bool provider_payload_;
  bool state_payload_;
  Json input_hook_;
  Json output_hook_;
};

}  // namespace conform::reference
