#pragma once

#include <string_view>

#include "harness/plan/family.hpp"

namespace conform::plan {

inline constexpr double ms_per_second = 1000;

/// Adds the case's graph, and the subgraphs that it uses, to the plan. False if it has no graph.
bool lower_graphs(Lowering& lowering);

/// The fields under `state:`.
Json lower_fields(Lowering& lowering, const Node& state);

/// A field that the fixture uses without declaring it.
Json implicit_field(const Json& default_value);

/// The plan's `edges`. Edges from one node that have `when` become a single conditional edge.
Json lower_edges(const Node& graph, StateSchema& state);

/// The expression for a `when: {field, ...}`.
Json lower_condition(const Node& when, StateSchema& state);

/// Appends the entries of a middleware list to the body's.
void append_middleware(Body& body, const Node& list);

/// Appends the body's middleware to the chain, and then its steps as one more middleware.
void append_wrappers(const Body& body, Json& chain);

/// A drain's `timeout_seconds` in milliseconds, or null for none.
Json timeout_ms(const Node& drain);

/// Copies those of the keys that the mapping has.
void copy_members(const Node& mapping, std::initializer_list<std::string_view> keys, Json& into);

}  // namespace conform::plan
