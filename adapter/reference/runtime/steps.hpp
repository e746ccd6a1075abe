#pragma once

#include <string>

#include "adapter/reference/runtime/context.hpp"
#include "adapter/reference/runtime/expression.hpp"

namespace conform::reference {

struct Extensions;

/// Runs a list of steps in order, each if its guard holds. Null stands for an empty list.
Task<> run_steps(const Json& steps, Context& context);

/// Readies a context for one run of the body or middleware `owner`, a part of the plan: no pending
/// update, no variables, and `calls` counted.
void begin_steps(const Json& owner, Context& context);

/// Appends `{name, value}` to the result's `probes`.
void probe(const Context& context, const std::string& name, Json value);

/// The error that a plan's `raised` describes.
Error error_from_plan(const Json& raised);

/// Adds the steps that need no graph, and the `steps` action.
void add_core_steps(Extensions& extensions);

}  // namespace conform::reference
