#pragma once

#include <vector>

#include "harness/run/workers.hpp"

namespace conform::run {

struct ProbeReport {
  protocol::Description adapter;
  /// An `error` is the adapter's fault, and a `fail` is its engine's.
  std::vector<CaseResult> probes;
};

/// Runs a few small cases, one for each part of the protocol, on one process. Throws
/// std::runtime_error if the adapter will not start, and Interrupted.
ProbeReport probe_adapter(WorkerSettings settings);

}  // namespace conform::run
