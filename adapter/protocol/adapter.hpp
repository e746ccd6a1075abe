#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "adapter/protocol/json.hpp"

namespace conform::protocol {

/// Both sides must speak the same version.
inline constexpr int version = 1;

/// The longest line that either side reads. A fan-out of 10,000 replies with about a tenth of it.
inline constexpr std::size_t max_message_bytes = std::size_t{256} << 20;

/// The whole names of an engine's spans, in which `{name}` stands for the name in the plan.
struct SpanNames {
  /// None if nodes have no spans.
  std::optional<std::string> node = "{name}";
  /// Of a task or of delegated work, named by its agent's role.
  std::string agent = "{name}";
  std::string tool = "{name}";
};

/// What an adapter says of itself in the handshake.
struct Description {
  std::string engine_name;
  std::string engine_version;
  /// The plan features that it can run.
  std::vector<std::string> features;
  /// Optional behaviour that `requires_capability` selects on. An undeclared one is false.
  std::map<std::string, bool> capabilities;
  /// Only portable cases read them.
  SpanNames span_names{};
};

/// Thrown from `Adapter::run` on meeting something that the engine cannot do.
class Unsupported : public std::runtime_error {
 public:
  Unsupported(std::string feature, const std::string& reason)
      : std::runtime_error(reason), feature_(std::move(feature)) {}
  [[nodiscard]] const std::string& feature() const { return feature_; }

 private:
  std::string feature_;
};

/// An engine behind the protocol. It runs plans and reports what happened; it judges nothing.
class Adapter {
 public:
  virtual ~Adapter() = default;
  [[nodiscard]] virtual Description describe() const = 0;
  /// Returns `{"results": [...], "spans_ended": {...}}`. The engine's errors belong in the results;
  /// an exception is reported as a fault of the adapter.
  virtual Json run(const Json& plan) = 0;
};

}  // namespace conform::protocol
