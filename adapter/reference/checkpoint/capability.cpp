#include "adapter/reference/capability.hpp"

#include <format>

#include "adapter/reference/checkpoint/checkpoint_journal.hpp"
#include "adapter/reference/checkpoint/migrations.hpp"
#include "adapter/reference/graph/invoke.hpp"
#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {
namespace {

/// Saves every invocation's progress, and resumes from it (pipeline-utilities §10.4). Without a
/// checkpointer in the plan it saves nothing, so that there is nothing to resume.
class CheckpointLayer final : public Persistence {
 public:
  explicit CheckpointLayer(const Json& config)
      : config_(config),
        checkpointer_(config.is_object() ? config.value("flush_every", 1) : 1),
        migrations_(member(config, "migrations"), "checkpoint") {
    if (config.contains("seed")) {
      checkpointer_.save(read_checkpoint_record(config["seed"]), false);
    }
  }

  Checkpointer& checkpointer() { return checkpointer_; }

  void check_registration() const override { migrations_.check_registration(); }

  void load(Call& call, const Context& context) override {
    CheckpointRecord record;
    const auto resumed_id = invocation_to_resume(call.request, *context.engine);
    if (call.resume) {
      record = continue_after_signal(call);
    } else if (resumed_id) {
      record = restore(*resumed_id, call, context);
    }
    if (config_.is_null()) {
      return;
    }
    record.invocation_id = call.identity.invocation_id;
    record.correlation_id = call.identity.correlation_id;
    record.schema_version = call.graph.schema_version;
    call.journal = std::make_unique<CheckpointJournal>(
        checkpointer_, std::move(record), member(call.request, "crash"), call.next_step);
  }

  void ended(const Call& call, const Context& context) override {
    if (const CheckpointRecord* record = checkpointer_.load(call.identity.invocation_id)) {
      context.result()["checkpoint"] = describe(*record);
      context.result().emplace("record_type", "checkpoint");
    }
  }

 private:
  CheckpointRecord restore(const std::string& id, Call& call, const Context& context) const {
    const CheckpointRecord* stored = checkpointer_.load(id);
    if (stored == nullptr) {
      throw Error("CheckpointNotFound", "checkpoint_not_found",
                  std::format("no checkpoint is saved for invocation '{}'", id));
    }
    CheckpointRecord record = *stored;
    for (Snapshot& state : record.states) {
      state = snapshot(
          migrations_.migrate(*state, record.schema_version, call.graph.schema_version, context));
    }
    Json outermost = *record.states.front();
    outermost.update(call.request.value("amend_state", Json::object()));
    record.states.front() = snapshot(std::move(outermost));
    ResumePoint point = record.resume_point();
    try {
      fit_to_graph(point, call.graph);
    } catch (const Error& cause) {
      throw invalid_record(cause.message, std::make_shared<const Error>(cause));
    }
    record.states = point.states;
    call.resume = std::move(point);
    call.identity.invocation_id = context.scheduler().new_uuid();
    call.identity.correlation_id = record.correlation_id;
    return record;
  }

  /// The record of an invocation that was suspended, brought up to the point that it resumes at.
  CheckpointRecord continue_after_signal(const Call& call) const {
    const ResumePoint& point = *call.resume;
    CheckpointRecord record;
    if (const CheckpointRecord* stored = checkpointer_.load(call.identity.invocation_id)) {
      record.completed_positions = stored->completed_positions;
    }
    if (point.completed) {
      record.completed_positions.push_back(
          node_position(point.path, point.node, call.next_step - 1, point.attempt_index));
    }
    record.states = point.states;
    return record;
  }

  const Json& config_;
  Checkpointer checkpointer_;
  Migrations migrations_;
};

Checkpointer& plans_checkpointer(const Context& context) {
  return context.engine->service<std::shared_ptr<CheckpointLayer>>()->checkpointer();
}

Task<Json> list_checkpoints_step(const Json& /*step*/, Context& context) {
  co_return plans_checkpointer(context).list();
}

Task<Json> delete_checkpoint_step(const Json& step, Context& context) {
  plans_checkpointer(context).remove(text_member(step, "invocation_id"));
  co_return nullptr;
}

void install_checkpoints(Engine& engine) {
  const auto& layer = engine.provide<std::shared_ptr<CheckpointLayer>>(
      std::make_shared<CheckpointLayer>(member(engine.plan(), "checkpointer")));
  engine.service<PersistenceLayers>().layers.push_back(layer);
  engine.extensions().steps["list_checkpoints"] = list_checkpoints_step;
  engine.extensions().steps["delete_checkpoint"] = delete_checkpoint_step;
}

}  // namespace

Capability checkpoint_capability() {
  return {.features = {"checkpoint", "checkpoint.batching", "checkpoint.migrations",
                       "checkpoint.operations", "checkpoint.state_subclass"},
          .install = install_checkpoints};
}

}  // namespace conform::reference
