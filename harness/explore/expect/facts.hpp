#pragma once

#include "harness/explore/expect/fields.hpp"

namespace conform::explore {

/// What the caller supplies, in a scenario with `Options::caller`.
inline constexpr const char* given_correlation_id = "order-17";
inline constexpr const char* given_tenant = "north";
inline constexpr const char* given_user = "ada";

/// For a call that its client retries, these are the facts of the attempt that succeeds.
Facts facts_of(const Happening& happening, const Scenario& scenario);

/// Those of the attempt before.
Facts facts_of_refused_attempt(const Happening& call, const Scenario& scenario);

/// Those of the root of the trace in which a detached subgraph or instance runs.
Facts facts_of_detached_trace(const Happening& detached, const Scenario& scenario);

/// The graph-engine §4 category of a function node's failure.
const char* category_of(Unit::Fault fault);

}  // namespace conform::explore
