#include <stdexcept>

#include "harness/cli/commands.hpp"

namespace conform::cli {

Command lint_command() {
  return {{}, []() -> ExitCode { throw std::runtime_error("`lint` is not implemented yet"); }};
}

}  // namespace conform::cli
