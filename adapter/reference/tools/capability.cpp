// The tool-call instrumentation scope of graph-engine §6.

#include "adapter/reference/capability.hpp"

#include "adapter/reference/provider/call.hpp"
#include "adapter/reference/runtime/engine.hpp"
#include "adapter/reference/runtime/steps.hpp"

namespace conform::reference {
namespace {

Task<Json> tool_step(const Json& step, Context& context) {
  const provider::Call call(context);
  Json fields = {{"tool_name", member(step, "name")},
                 {"tool_call_id", member(step, "tool_call_id")},
                 {"arguments", member(step, "arguments")}};
  // A tool takes time as a provider does, so that its span has a width.
  co_await context.scheduler().sleep(from_ms(1));

  if (step.contains("raises")) {
    const Error error = error_from_plan(member(step, "raises"));
    TypedEvent failed = call.outcome("ToolCallFailedEvent", std::move(fields));
    provider::add_failure(failed, error);
    context.dispatch(std::move(failed));
    throw Error(error);
  }
  fields["result"] = member(step, "returns");
  context.dispatch(call.outcome("ToolCallEvent", std::move(fields)));
  co_return member(step, "returns");
}

}  // namespace

Capability tools_capability() {
  return {.features = {"tools"},
          .install = [](Engine& engine) { engine.extensions().steps["tool"] = tool_step; }};
}

}  // namespace conform::reference
