#pragma once

#include "harness/plan/lowering.hpp"

namespace conform::plan {

/// The plan's form of a list of migrations, for checkpoints or for sessions.
Json lower_migrations(const Node& migrations);

/// The `schema_version` of the outermost graph, once that is lowered.
std::string declared_schema_version(const Lowering& lowering);

}  // namespace conform::plan
