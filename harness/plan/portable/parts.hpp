#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/plan/portable/outline.hpp"

namespace conform::plan {

struct PortableStep {
  enum class Kind : std::uint8_t { call, span, raise, yield, sleep };

  Kind kind = Kind::call;
  const fixture::Node* source = nullptr;
  /// The last part of the path of a call or span, such as `call_2` or `before.span_1`.
  std::string label;
  std::int64_t sleep_ms = 0;
  /// In how many of its first runs it fails.
  std::int64_t failures = 0;
  /// The only instance in which it does.
  std::optional<std::int64_t> failing_instance;
  /// Those inside a span.
  std::vector<PortableStep> steps;
};

using PortableSteps = std::vector<PortableStep>;

/// A node of a portable graph, a branch, or the instances of a fan-out.
struct PortablePart {
  enum class Kind : std::uint8_t { function, subgraph, fan_out, branches, lane };

  Kind kind = Kind::function;
  const fixture::Node* source = nullptr;
  std::string name;
  PortableSteps steps;
  PortableSteps before;
  PortableSteps after;
  std::int64_t attempts = 1;
  std::int64_t instances = 1;
  /// The nodes of a subgraph or lane, the one lane of a fan-out, or the branches.
  std::vector<PortablePart> parts;
};

using PortableParts = std::vector<PortablePart>;

/// Reads `portable_graph`. Throws fixture::Error for a graph whose spans could not be told apart.
PortableParts read_portable_graph(const fixture::Node& written);

/// What running the nodes does. Throws fixture::Error where that depends on the schedule.
Outline unfold(const PortableParts& nodes);

}  // namespace conform::plan
