#include "adapter/reference/runtime/steps.hpp"

#include <format>
#include <tuple>

#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {
namespace {

/// How often each body or middleware was entered, by action and by fan-out instance.
struct CallCounts {
  std::map<std::tuple<const Json*, std::size_t, std::vector<int>>, int> counts;
};

/// The variables that last from one `steps` action to the next.
struct ActionVariables {
  Json locals = Json::object();
};

Task<Json> update_step(const Json& step, Context& context) {
  const Json fields = evaluate(step.at("fields"), context);
  for (const auto& [field, value] : fields.items()) {
    context.update.set(field, value);
  }
  co_return nullptr;
}

Task<Json> return_step(const Json& /*step*/, Context& context) {
  context.returned = true;
  co_return nullptr;
}

Task<Json> raise_step(const Json& step, Context& /*context*/) {
  throw error_from_plan(step.at("error"));
  co_return nullptr;
}

Task<Json> sleep_step(const Json& step, Context& context) {
  co_await context.scheduler().sleep(from_ms(evaluate(step.at("ms"), context).get<double>()));
  co_return nullptr;
}

Task<Json> yield_step(const Json& /*step*/, Context& context) {
  co_await context.scheduler().yield();
  co_return nullptr;
}

Task<Json> probe_step(const Json& step, Context& context) {
  probe(context, text_member(step, "name"), evaluate(member(step, "value"), context));
  co_return nullptr;
}

Task<> steps_action(const Json& action, Context& context) {
  Json& variables = context.engine->service<ActionVariables>().locals;
  context.locals = variables;
  const ErrorPtr error = co_await caught(run_steps(action.at("steps"), context));
  variables = context.locals;
  context.result()["state"] = context.update.as_object();
  if (error) {
    throw Error(*error);
  }
}

}  // namespace

Task<> run_steps(const Json& steps, Context& context) {
  const auto& kinds = context.engine->extensions().steps;
  for (const Json& step : steps) {
    if (context.returned) {
      break;
    }
    if (step.contains("when") && !holds(step["when"], context)) {
      continue;
    }
    const auto kind = kinds.find(text_member(step, "do"));
    if (kind == kinds.end()) {
      throw PlanError(std::format("the plan has a step of an unknown kind: {}", json_text(step)));
    }
    Json value = co_await kind->second(step, context);
    if (step.contains("as")) {
      context.locals[text_member(step, "as")] = std::move(value);
    }
  }
}

void begin_steps(const Json& owner, Context& context) {
  std::vector<int> instance;
  for (const Boundary& boundary : context.lineage.boundaries) {
    if (boundary.fan_out_index) {
      instance.push_back(*boundary.fan_out_index);
    }
  }
  context.calls =
      context.engine->service<CallCounts>().counts[{&owner, context.action, instance}]++;
  context.update = {};
  context.locals = Json::object();
  context.returned = false;
}

void probe(const Context& context, const std::string& name, Json value) {
  context.record("probes", {{"name", name}, {"value", std::move(value)}});
}

Error error_from_plan(const Json& raised) {
  Error error(text_member(raised, "type", "RuntimeError"), text_member(raised, "category"),
              text_member(raised, "message"));
  error.transient = member(raised, "transient") == true;
  if (raised.contains("mock")) {
    error.fields["mock"] = raised["mock"];
  }
  if (raised.contains("cause")) {
    error.cause = std::make_shared<const Error>(error_from_plan(raised["cause"]));
  }
  return error;
}

void add_core_steps(Extensions& extensions) {
  extensions.steps.insert({{"update", update_step},
                           {"return", return_step},
                           {"raise", raise_step},
                           {"sleep", sleep_step},
                           {"yield", yield_step},
                           {"probe", probe_step}});
  extensions.actions["steps"] = steps_action;
}

}  // namespace conform::reference
