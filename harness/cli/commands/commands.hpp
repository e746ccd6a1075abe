#pragma once

#include "harness/cli/command.hpp"

namespace conform::cli {

/// Each is defined in the file of its name, and has a row in the table in main.cpp.
Command run_command();
Command check_command();
Command record_command();
Command show_command();
Command lint_command();
Command audit_command();
Command explore_command();
Command report_command();
Command adapter_serve_command();
Command adapter_check_command();

}  // namespace conform::cli
