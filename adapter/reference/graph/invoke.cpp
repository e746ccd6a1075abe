#include "adapter/reference/graph/invoke.hpp"

#include <array>

#include "adapter/reference/graph/execution.hpp"
#include "adapter/reference/graph/recorder.hpp"

namespace conform::reference {
namespace {

/// The graphs that all of a plan's invocations share.
struct Program {
  std::optional<Compiler> compiler;
  int calls_made = 0;
};

struct Built {
  const Graph& graph;
  Observers invocation_observers;
};

/// Everything that comes before a call. Its errors are marked as raised at registration.
Built build(Compiler& compiler, const std::string& name, const Json& observers,
            const Context& context) {
  try {
    for (const auto& layer : context.engine->service<PersistenceLayers>().layers) {
      layer->check_registration();
    }
    Built built{compiler.compile(name), make_recorders(*context.engine, observers, "")};
    for (std::string& warning : compiler.take_warnings()) {
      context.record("warnings", std::move(warning));
    }
    return built;
  } catch (const Error&) {
    context.result()["raised_at"] = "registration";
    throw;
  }
}

Identity requested_identity(const Json& request, const Graph& graph, const Context& context) {
  Scheduler& scheduler = context.scheduler();
  Identity identity{.invocation_id = text_member(request, "invocation_id", scheduler.new_uuid()),
                    .correlation_id = text_member(request, "correlation_id", scheduler.new_uuid()),
                    .entry_node = graph.entry,
                    .label = text_member(request, "label", graph.entry),
                    .action = context.action,
                    .run = context.run};
  if (member(request, "session_id").is_string()) {
    identity.session_id = text_member(request, "session_id");
  }
  return identity;
}

/// Checks the caller's arguments and loads what is stored. An `Error` rejects the call.
void admit(Call& call, const Context& context) {
  for (const char* id : {"invocation_id", "correlation_id"}) {
    if (call.request.contains(id) && text_member(call.request, id).empty()) {
      throw Error("ValueError", "", std::string(id) + " must not be empty");
    }
  }
  for (const auto& check : context.engine->extensions().before_invocation) {
    check(context);
  }
  for (const auto& layer : context.engine->service<PersistenceLayers>().layers) {
    layer->load(call, context);
  }
}

/// Runs the graph to its end or its suspension, and stores the result.
Task<> run_and_store(Call& call, Context context, Outcome& outcome) {
  const auto& layers = context.engine->service<PersistenceLayers>().layers;
  try {
    context.state = call.state;
    call.state = co_await run_graph(call.graph, context, call);
    for (const auto& layer : layers) {
      layer->completed(call, context);
    }
  } catch (const Suspension& suspension) {
    call.state = suspension.point->states.front();
    for (const auto& layer : layers) {
      layer->suspended(call, suspension, context);
    }
    outcome.status = Outcome::Status::suspended;
    outcome.descriptor = suspension.descriptor;
    outcome.suspending_node = call.final_node;
  } catch (const Abort& abort) {
    if (abort.error) {
      throw Error(*abort.error);
    }
    outcome.status = Outcome::Status::crashed;
  }
}

/// The part of a call that its observers see.
Task<> run_observed(Call& call, Context context, Outcome& outcome) {
  context.observers = context.engine->extensions().observers;
  const bool resumed = call.resume.has_value();
  try {
    call.state =
        resumed ? call.resume->states.front() : call.graph.schema.instantiate(call.initial_values);
  } catch (const Error& error) {
    call.state = snapshot(call.initial_values);
    outcome.error = std::make_shared<const Error>(error);
  }
  context.dispatch(InvocationEvent{.state = call.state, .resumed = resumed});
  if (!outcome.error) {
    outcome.error = co_await caught(run_and_store(call, context, outcome));
  }
  const bool crashed = outcome.status == Outcome::Status::crashed;
  context.dispatch(InvocationEvent{
      .phase = outcome.status == Outcome::Status::suspended ? Phase::suspended : Phase::completed,
      .state = call.state,
      .error = crashed ? std::make_shared<const Error>("Crash", "", "the invocation was abandoned")
                       : outcome.error,
      .descriptor = outcome.descriptor,
      .final_node = call.final_node,
      .resumed = resumed});
}

void report(const Outcome& outcome, Json& result) {
  constexpr std::array names{"completed", "errored", "suspended", "crashed"};
  result["outcome"] = names.at(static_cast<std::size_t>(outcome.status));
  if (outcome.identity) {
    result["invocation_id"] = outcome.identity->invocation_id;
    result["correlation_id"] = outcome.identity->correlation_id;
  }
  if (outcome.status == Outcome::Status::completed ||
      outcome.status == Outcome::Status::suspended) {
    result["state"] = *outcome.state;
  }
  if (outcome.status == Outcome::Status::suspended) {
    result["suspension"] = {{"descriptor", outcome.descriptor},
                            {"node_name", outcome.suspending_node},
                            {"namespace", Json::array({outcome.suspending_node})}};
  }
}

}  // namespace

Task<Outcome> invoke(const Json& request, Context caller) {
  Engine& engine = *caller.engine;
  auto& program = engine.service<Program>();
  const Json& observers = member(engine.plan(), "observers");
  if (!program.compiler) {
    program.compiler.emplace(engine, observers);
  }
  Context context(engine, caller.action);
  Built built = build(*program.compiler, text_member(request, "graph"), observers, context);
  built.invocation_observers.push_back(make_event_log(engine));
  context.run = program.calls_made++;
  if (member(request, "metadata").is_object()) {
    context.add_metadata(request["metadata"]);
  }
  Call call{.request = request,
            .graph = built.graph,
            .identity = requested_identity(request, built.graph, context),
            .initial_values = request.value("state", Json::object())};
  Outcome outcome;
  try {
    admit(call, context);
  } catch (const Error& error) {
    outcome.error = std::make_shared<const Error>(error);
  }
  if (!outcome.error) {
    outcome.identity = call.identity;
    context.invocation = &engine.open_invocation(call.identity, built.invocation_observers);
    co_await run_observed(call, context, outcome);
  }
  outcome.state = call.state;
  outcome.status = outcome.error ? Outcome::Status::errored : outcome.status;
  for (const auto& layer : engine.service<PersistenceLayers>().layers) {
    layer->ended(call, context);
  }
  co_return outcome;
}

std::optional<std::string> invocation_to_resume(const Json& request, Engine& engine) {
  const Json& target = member(request, "resume");
  if (target.is_number_integer()) {
    return text_member(engine.result(target.get<std::size_t>()), "invocation_id");
  }
  return target.is_string() ? std::optional(target.get<std::string>()) : std::nullopt;
}

Task<Json> invoke_graph_step(const Json& step, Context& caller) {
  Engine& engine = *caller.engine;
  std::optional<Compiler>& compiler = engine.service<Program>().compiler;
  if (!compiler) {
    throw PlanError("only a node can invoke a graph");
  }
  const Graph& graph = compiler->compile(text_member(step, "graph"));
  Context context(engine, caller.action);
  context.run = caller.run;
  Call call{.request = step, .graph = graph, .identity = requested_identity(step, graph, context)};
  context.invocation = &engine.open_invocation(call.identity, {});
  context.state = call.state = graph.schema.instantiate(Json::object());
  co_await run_graph(graph, context, call);
  co_return nullptr;
}

Task<> invoke_action(const Json& action, Context& context) {
  Scheduler& scheduler = context.scheduler();
  const Duration began = scheduler.now();
  const Outcome outcome = co_await invoke(action, context);
  report(outcome, context.result());
  context.result()["elapsed_ms"] = to_ms(scheduler.now() - began);
  const auto timeout = drain_timeout(member(action, "drain_timeout_ms"));
  Json summary = co_await timed_drain(scheduler, context.engine->drain(timeout));
  context.result()["drain"] = std::move(summary);
  if (outcome.error) {
    throw Error(*outcome.error);
  }
}

Task<> compile_action(const Json& action, Context& context) {
  const Json& observers = member(action, "observers");
  Compiler compiler(*context.engine, observers);
  build(compiler, text_member(action, "graph"), observers, context);
  co_return;
}

}  // namespace conform::reference
