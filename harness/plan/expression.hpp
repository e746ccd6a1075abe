#pragma once

#include <initializer_list>
#include <string_view>

#include "adapter/protocol/json.hpp"

namespace conform::plan {

/// The expression `[name, operands...]`.
Json operation(std::string_view name, std::initializer_list<Json> operands = {});

/// The expression that gives this value.
Json literal(const Json& value);

/// The expression that gives a field of the state.
Json state_field(std::string_view field);

/// The expression that gives what a step bound with `as`.
Json variable(std::string_view name);

/// The step that sets one field of the pending update.
Json update_step(std::string_view field, Json expression);

/// The step that records a value under this name in the result's `probes`.
Json probe_step(std::string_view name, Json expression);

/// The step, run only when the condition holds as well as any that it already has.
Json guarded(Json step, Json condition);

}  // namespace conform::plan
