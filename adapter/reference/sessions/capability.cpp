#include "adapter/reference/capability.hpp"

#include "adapter/reference/checkpoint/migrations.hpp"
#include "adapter/reference/graph/invoke.hpp"
#include "adapter/reference/graph/projection.hpp"
#include "adapter/reference/runtime/engine.hpp"
#include "adapter/reference/sessions/store.hpp"

namespace conform::reference {
namespace {

constexpr const char* save_at_suspend = "session_save_at_suspend";

/// Merges a session's state into the caller's values. The session's value of a field stands, but a
/// list or mapping that the field's reducer extends goes on with what the caller brought.
Json with_session_state(Json values, const Json& session, const StateSchema& schema) {
  for (const auto& [name, stored] : session.items()) {
    const Reducer& reducer = schema.find(name)->reducer;
    Json merged = stored;
    const bool extends =
        reducer.takes() == Reducer::Takes::list || reducer.takes() == Reducer::Takes::mapping;
    if (extends && values.contains(name)) {
      reducer.apply(merged, values[name]);
    }
    values[name] = std::move(merged);
  }
  return values;
}

/// Loads a session as an invocation starts, and saves it as it ends (sessions §6).
class SessionLayer final : public Persistence {
 public:
  SessionLayer(const Json& config, SessionStore& store, bool saves_at_suspend)
      : config_(config),
        store_(store),
        migrations_(member(config, "migrations"), "session"),
        auto_save_(config.value("auto_save", true)),
        saves_at_suspend_(saves_at_suspend) {}

  void check_registration() const override { migrations_.check_registration(); }

  void load(Call& call, const Context& context) override {
    calls_[call.identity.run] = &call;
    for (const Json& name : member(config_, "fields")) {
      mapped_field(call.graph.schema, name.get<std::string>());
    }
    const auto& id = call.identity.session_id;
    if (const auto record = id ? store_.load(*id, context) : std::nullopt) {
      const Json state = migrations_.migrate(record->state, record->schema_version,
                                             call.graph.schema_version, context);
      const StateSchema& schema = call.graph.schema;
      call.initial_values = with_session_state(call.initial_values,
                                               session_part(schema.declared_part(state)), schema);
    }
  }

  void completed(const Call& call, const Context& context) override {
    if (auto_save_) {
      save(call, *call.state, context);
    }
  }

  void suspended(const Call& call, const Suspension& /*suspension*/,
                 const Context& context) override {
    try {
      if (saves_at_suspend_) {
        completed(call, context);
      }
    } catch (const Error& cause) {
      throw Error("SuspensionPersistenceFailed", "suspension_persistence_failed",
                  "the session could not be saved with the suspension", Json::object(),
                  std::make_shared<const Error>(cause));
    }
  }

  void ended(const Call& call, const Context& context) override {
    calls_.erase(call.identity.run);
    context.result()["sessions"] = store_.contents();
  }

  /// Saves in mid-invocation. In the outermost graph, the node's update so far is included.
  void save_now(const Context& context) {
    if (context.invocation == nullptr) {
      throw Error("RuntimeError", "", "a session can be saved only inside an invocation");
    }
    const Call& call = *calls_.at(context.run);
    const Snapshot state =
        context.lineage.boundaries.empty()
            ? call.graph.schema.merge(context.state, context.update, context.lineage.node)
            : call.state;
    save(call, *state, context);
  }

 private:
  Json session_part(const Json& state) const {
    if (!config_.contains("fields")) {
      return state;
    }
    Json part = Json::object();
    for (const Json& field : config_["fields"]) {
      const auto name = field.get<std::string>();
      if (state.contains(name)) {
        part[name] = state[name];
      }
    }
    return part;
  }

  void save(const Call& call, const Json& state, const Context& context) {
    if (call.identity.session_id) {
      store_.save(*call.identity.session_id, {call.graph.schema_version, session_part(state)},
                  context);
    }
  }

  const Json& config_;
  SessionStore& store_;
  Migrations migrations_;
  bool auto_save_;
  bool saves_at_suspend_;
  std::map<int, const Call*> calls_;  ///< Those in progress, by their run.
};

void install_sessions(Engine& engine) {
  const Json& config = member(engine.plan(), "sessions");
  std::shared_ptr<SessionLayer> layer;
  if (!config.is_null()) {
    layer = std::make_shared<SessionLayer>(config, engine.provide<SessionStore>(config),
                                           !engine.options().withheld.contains(save_at_suspend));
    engine.service<PersistenceLayers>().layers.push_back(layer);
  }
  engine.extensions().steps["save_session"] = [layer](const Json& /*step*/,
                                                      Context& context) -> Task<Json> {
    if (layer) {
      layer->save_now(context);
    }
    co_return nullptr;
  };
}

}  // namespace

Capability sessions_capability() {
  return {.features = {"sessions", "sessions.store"},
          .declared = {{save_at_suspend, true}},
          .install = install_sessions};
}

}  // namespace conform::reference
