#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/telemetry/trace_tree.hpp"

namespace conform {

/// A span or Langfuse observation as a report draws it. It holds no attribute, and so no payload.
struct Bar {
  int depth = 0;
  std::string name;
  /// A span's status, or an observation's type.
  std::string detail;
  double start_ms = 0;
  double end_ms = 0;
};

struct Timeline {
  /// Depth first, siblings in order of start.
  std::vector<Bar> bars;
  /// How many more there were than a report has room for.
  std::size_t left_out = 0;
};

/// Times count from `epoch`.
Timeline timeline_of(const TraceTree& tree, Timestamp epoch);

}  // namespace conform
