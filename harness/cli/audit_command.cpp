#include <stdexcept>

#include "harness/cli/commands.hpp"

namespace conform::cli {

Command audit_command() {
  return {{}, []() -> ExitCode { throw std::runtime_error("`audit` is not implemented yet"); }};
}

}  // namespace conform::cli
