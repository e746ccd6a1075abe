#include "adapter/reference/capability.hpp"

#include <format>

#include "adapter/reference/graph/invoke.hpp"
#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {
namespace {

/// Ends the node's attempt by throwing a `Suspension`, which only the engine catches.
Task<Json> suspend_step(const Json& step, Context& context) {
  if (context.invocation == nullptr || context.lineage.site != Lineage::Site::body) {
    throw Error("SuspensionInUnsupportedContext", "suspension_in_unsupported_context",
                "only the body of a node can suspend");
  }
  throw Suspension{.descriptor = step.at("descriptor"),
                   .mark_node_completed = step.value("mark_node_completed", true)};
  co_return nullptr;
}

/// Lays a signal's payload over each state that declares its fields, past the reducers
/// (suspension §6).
ResumePoint with_payload(ResumePoint point, const Json& payload, const Graph& graph) {
  const std::vector<const Graph*> graphs = graphs_along(point, graph);
  for (std::size_t depth = 0; depth < graphs.size(); ++depth) {
    Json state = *point.states[depth];
    state.update(graphs[depth]->schema.declared_part(payload));
    point.states[depth] = snapshot(std::move(state));
  }
  try {
    fit_to_graph(point, graph);
  } catch (const Error& cause) {
    throw Error("SuspensionResumePayloadInvalid", "suspension_resume_payload_invalid",
                "the signal's payload does not fit: " + cause.message, Json::object(),
                std::make_shared<const Error>(cause));
  }
  return point;
}

/// Keeps paused invocations apart from checkpoints, until a signal resumes them (suspension §7).
class SuspensionLayer final : public Persistence {
 public:
  void load(Call& call, const Context& context) override {
    if (!call.request.contains("signal_payload")) {
      return;
    }
    const std::string id = invocation_to_resume(call.request, *context.engine).value_or("");
    const auto found = paused_.find(id);
    if (found == paused_.end()) {
      throw Error("SuspensionRecordInvalid", "suspension_record_invalid",
                  std::format("invocation '{}' is not suspended", id));
    }
    const Paused& paused = found->second;
    call.resume = with_payload(paused.point, call.request["signal_payload"], call.graph);
    call.next_step = paused.next_step;
    call.identity.invocation_id = id;
    call.identity.correlation_id = paused.identity.correlation_id;
    if (!call.identity.session_id) {
      call.identity.session_id = paused.identity.session_id;
    }
    paused_.erase(found);
  }

  void suspended(const Call& call, const Suspension& suspension,
                 const Context& /*context*/) override {
    paused_[call.identity.invocation_id] = {call.identity, *suspension.point, call.next_step};
  }

  void ended(const Call& call, const Context& context) override {
    if (paused_.contains(call.identity.invocation_id)) {
      context.result()["record_type"] = "suspended";
    }
  }

 private:
  struct Paused {
    Identity identity;
    ResumePoint point;
    int next_step = 0;
  };

  std::map<std::string, Paused> paused_;
};

void install_suspension(Engine& engine) {
  engine.extensions().steps["suspend"] = suspend_step;
  engine.service<PersistenceLayers>().layers.push_back(std::make_shared<SuspensionLayer>());
}

}  // namespace

Capability suspension_capability() {
  return {.features = {"suspension"}, .install = install_suspension};
}

}  // namespace conform::reference
