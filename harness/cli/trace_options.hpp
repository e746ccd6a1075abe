#pragma once

#include <string>
#include <vector>

#include "harness/check/inputs.hpp"
#include "harness/cli/command.hpp"

namespace conform::cli {

/// The options that `check` and `record` share: where the traces come from.
struct TraceOptions {
  check::Inputs given;

  void declare(std::vector<Option>& options, const std::string& expect_help);
  /// Standard input stands in where nothing is named. Throws for bad options.
  [[nodiscard]] check::Inputs inputs() const;
  /// The words that give the same inputs again.
  [[nodiscard]] std::vector<std::string> arguments() const;
};

}  // namespace conform::cli
