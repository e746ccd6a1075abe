#pragma once

#include <vector>

#include "harness/fixture/node.hpp"

namespace conform::judge {

/// The requests of a block or action, in call and chunk order whatever order they arrived in.
/// Throws std::runtime_error if the body of one repeats a member.
std::vector<Json> sent_requests(const Json& block);

/// Throws `schema_invalid` where the wire assertions of a case, or of one of its calls, disagree on
/// the number of requests, or assert a top-level absence inside an includes body.
void check_wire_assertions(const fixture::Node& holder);

}  // namespace conform::judge
