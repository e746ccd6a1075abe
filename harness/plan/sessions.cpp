#include "harness/plan/family.hpp"

namespace conform::plan {
namespace {

Json& session_store_for(Lowering& lowering, const Node& user) {
  return lowering.section_for(user, "sessions", "session_store");
}

void lower_session_store(Lowering& lowering) {
  const Node& source = lowering.source;
  if (const Node* store = source.find("session_store")) {
    Json& sessions = lowering.plan["sessions"] = Json::object();
    // There is one kind of store, and each operation has one way to fail.
    store->ignore();
    if (const Node* behavior = store->peek("behavior")) {
      for (const Node& failure : behavior->items()) {
        sessions[failure.key] = true;
      }
    }
  }
  if (const Node* auto_save = source.find("auto_save")) {
    session_store_for(lowering, *auto_save)["auto_save"] = auto_save->flag();
  }
  if (const Node* projection = source.find("session_state")) {
    session_store_for(lowering, *projection)["fields"] = projection->at("fields").json();
  }
  if (const Node* migrations = source.find("session_migrations")) {
    session_store_for(lowering, *migrations)["migrations"] = lower_migrations(*migrations);
  }
}

void read_session_id(Lowering& lowering, const Node& holder, Json& action) {
  if (const Node* id = holder.find("session_id")) {
    lowering.need("sessions");
    action.erase("session_id");
    if (!id->is_null()) {
      action["session_id"] = id->text();
    }
  }
}

void lower_explicit_save(Body& body, const Node& value) {
  session_store_for(body.lowering, value);
  if (value.flag()) {
    body.steps.push_back(probe_step("explicit_session_save", body.name));
    body.steps.push_back({{"do", "save_session"}});
  }
}

/// The seed belongs to the session that it names, or else to that of the first call that has one.
void seed_session(Lowering& lowering) {
  const Node* seed = lowering.source.find("seeded_session");
  if (seed == nullptr) {
    return;
  }
  std::string id = seed->text("session_id");
  for (const Json& action : member(lowering.plan, "actions")) {
    id = id.empty() ? text_member(action, "session_id") : id;
  }
  if (id.empty()) {
    seed->reject("a seeded session needs a `session_id`");
  }
  const std::string version =
      seed->text("schema_version", text_member(planned_root(lowering), "schema_version"));
  session_store_for(lowering, *seed)["seeds"][id] = {{"schema_version", version},
                                                     {"state", seed->at("state").json()}};
}

}  // namespace

Family session_family() {
  return {.begin = lower_session_store,
          .directives = {{"explicit_save_session", lower_explicit_save}},
          .invoke = read_session_id,
          .finish = seed_session};
}

}  // namespace conform::plan
