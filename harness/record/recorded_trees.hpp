#pragma once

#include "harness/evidence/evidence.hpp"

namespace conform::record {

/// An `expected` block with the evidence's `span_tree` and `langfuse_traces`, and the payloads that
/// are absent. Siblings that differ only in what is left out are one entry with `count`. Throws
/// std::runtime_error for a tree that is too deep for a file.
Json recorded_trees(const Evidence& evidence);

}  // namespace conform::record
