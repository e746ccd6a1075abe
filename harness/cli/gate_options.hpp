#pragma once

#include <string>
#include <vector>

#include "harness/cli/adapter_options.hpp"
#include "harness/run/gate.hpp"

namespace conform::cli {

/// The options of a command that runs fixture files: which cases, on what, against which baseline.
struct GateOptions {
  std::vector<std::string> paths;
  bool bundled = false;
  std::string filter;
  std::string shard;
  std::vector<std::string> claims;
  std::vector<std::string> baselines;
  AdapterOptions adapter;

  void declare(std::vector<Option>& options);
  /// `command` is the word that the commands which rerun a case will use. Throws for bad options.
  [[nodiscard]] run::GateSettings settings(const std::string& command) const;
};

/// `run::run_gate`, with the progress line. The caller holds an InterruptionGuard.
RunResults run_gate_with_progress(run::GateSettings settings);

}  // namespace conform::cli
