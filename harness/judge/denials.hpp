#pragma once

#include "harness/fixture/node.hpp"

namespace conform::judge {

/// A denial says that something is not there, as `attributes_absent` and `count: 0` do. A slip in
/// one is never noticed, since what it then names is absent whatever happens. This throws a
/// fixture::Error for the slips that can be recognised in a validated case.
void reject_slips_in_denials(const fixture::Node& node);

}  // namespace conform::judge
