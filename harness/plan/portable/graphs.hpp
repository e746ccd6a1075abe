#pragma once

#include "harness/plan/lowering.hpp"
#include "harness/plan/portable/parts.hpp"

namespace conform::plan {

/// A call's request holds its path between these, so that no path is part of another's text.
inline constexpr std::string_view path_opening = "At ";
inline constexpr std::string_view path_closing = ".";

/// Adds the plan's `graphs`, in which each call and span works out its own path as it runs.
void write_portable_graphs(Lowering& lowering, const PortableParts& nodes);

}  // namespace conform::plan
