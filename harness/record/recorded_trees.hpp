#pragma once

#include "harness/check/traces.hpp"

namespace conform::record {

/// An `expected` block with the view's `span_tree` and `langfuse_traces`. Siblings that differ only
/// in what is left out are one entry with `count`. Uses up the spans. Throws std::runtime_error for
/// a tree that is too deep for a file.
Json recorded_trees(check::TracesView& view);

}  // namespace conform::record
