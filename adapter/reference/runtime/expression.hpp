#pragma once

#include "adapter/reference/runtime/context.hpp"

namespace conform::reference {

/// The value of one of the plan's expressions. An operand of the wrong type raises an `Error`, as
/// it would in a user's function.
Json evaluate(const Json& expression, const Context& context);

/// Evaluates a condition. Null, false, 0 and an empty string, list or object do not hold.
bool holds(const Json& expression, const Context& context);

}  // namespace conform::reference
