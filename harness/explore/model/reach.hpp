#pragma once

#include <string>
#include <vector>

#include "harness/explore/oracle.hpp"

// Which spans the invocation metadata reaches when it is set in mid-run (observability §3.4).
// `open` holds what is open at the time, from the invocation inwards.

namespace conform::explore {

/// New metadata reaches what is open on its own path, but for the shared parents.
void spread_metadata(const std::vector<Happening*>& open, const Step& step,
                     const std::string& value);

/// §4.1 lets a node's span close before or after the post phase of its middleware, and its lanes
/// may close with it.
void spare_from_late_metadata(Happening& node, const Script& post);

/// A lane of the dispatcher may have been cancelled before or after it set its metadata.
void spare_from_cancelled_metadata(const std::vector<Happening*>& open, const Unit& dispatcher);

}  // namespace conform::explore
