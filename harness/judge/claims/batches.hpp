#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "harness/judge/claims/program.hpp"

namespace conform::judge {

/// A compiled program that no other thread is using. It is kept for the next borrower.
struct BorrowedProgram {
  std::shared_ptr<jq_state> program;
  /// The value of `$__choice` that selects the query among those of the program.
  std::size_t choice = 0;
  /// The query with the definitions that it uses.
  std::string_view code;
};

/// Says that a query which is known to compile will be run. jq takes little longer to compile many
/// queries together than to compile one, so announced queries share programs. Safe on any thread.
void announce_query(const std::string& query);

/// Compiles the announced queries now, for a thread that has nothing else to do.
void compile_announced_queries();

/// Throws QueryInvalid, with jq's message, if the query does not compile. Safe on any thread.
BorrowedProgram borrow_program(const std::string& query);

}  // namespace conform::judge
