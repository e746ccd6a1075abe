#pragma once

#include "adapter/protocol/adapter.hpp"
#include "harness/judge/lineage/findings.hpp"

namespace conform::judge {

/// Finds the spans of nodes and tasks among the ancestors of the leaves' spans, and checks that
/// they are the right ones, that twins share none, and how they are marked.
void check_ancestry(const plan::Outline& outline, const protocol::SpanNames& names,
                    const TraceTree& tree, const LeafSpans& leaves, LineageFindings& findings);

}  // namespace conform::judge
