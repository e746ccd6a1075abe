#pragma once

#include <string>
#include <vector>

#include "harness/check/inputs.hpp"

namespace conform::record {

struct Recording {
  /// An expectation file, or empty if the inputs are at fault.
  std::string text;
  /// Why there is none, or what `check` will find wrong all the same.
  std::vector<std::string> complaints;
};

/// An expectation that the inputs satisfy, as the program's next run will. It takes over the mocks
/// and `never_exported` of the inputs' expectation file. Throws std::runtime_error if nothing can
/// be read.
Recording record_traces(const check::Inputs& inputs);

}  // namespace conform::record
