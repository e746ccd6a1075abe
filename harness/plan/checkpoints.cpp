#include <format>

#include "harness/plan/family.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::plan {
namespace {

constexpr std::string_view seeded_invocation_id = "seeded-invocation";

Json& checkpointer_for(Lowering& lowering, const Node& user) {
  return lowering.section_for(user, "checkpointer", "checkpointer");
}

void lower_checkpointer(Lowering& lowering) {
  if (const Node* written = lowering.source.find("checkpointer")) {
    Json& checkpointer = lowering.plan["checkpointer"] = Json::object();
    checkpointer["log_saves"] = lowering.infers(Inferred::checkpoint_saves);
    if (written->has("saves_fail") && written->flag("saves_fail")) {
      checkpointer["saves_fail"] = true;
    }
    if ((written->is_map() ? written->at("kind") : *written).text() == "sqlite") {
      lowering.need("checkpoint.migrations");
      checkpointer["plain_data"] = true;
    }
    if (written->has("fan_out_internal_save_batching")) {
      copy_renamed(written->at("fan_out_internal_save_batching"), checkpointer);
    }
  }
  if (const Node* migrations = lowering.source.find("migrations")) {
    checkpointer_for(lowering, *migrations)["migrations"] = lower_migrations(*migrations);
  }
}

void seed_checkpointer(Lowering& lowering, const Node& written) {
  Json seed = {{"invocation_id", seeded_invocation_id},
               {"correlation_id", "seeded-correlation"},
               {"schema_version", text_member(planned_root(lowering), "schema_version")},
               {"completed_positions", Json::array()}};
  for (const Node& progress : written.items("fan_out_progress")) {
    if (std::cmp_not_equal(progress.at("instances").children.size(),
                           progress.at("instance_count").integer())) {
      progress.reject("list as many instances as instance_count says");
    }
  }
  seed.update(written.json());
  checkpointer_for(lowering, written)["seed"] = std::move(seed);
}

/// The action that a placeholder stands for: the invocation that it names, else the initial one if
/// it says so, else the one before. One that a signal resumed stands for the invocation it resumed.
Json placeholder_target(const Lowering& lowering, const Node& placeholder) {
  const Json& actions = member(lowering.plan, "actions");
  const Node* listed = lowering.source.peek("invocations");
  std::size_t made = 0;
  while (listed != nullptr && made < listed->children.size() &&
         listed->children[made].peek(placeholder.key) != &placeholder) {
    ++made;
  }
  if (made == 0 || made > actions.size()) {
    placeholder.reject("a placeholder needs an earlier entry of `invocations` to stand for");
  }
  const std::string& text = placeholder.text();
  std::size_t entry =
      text.find(text_member(placeholder.row->means, "first")) != std::string::npos ? 0 : made - 1;
  for (std::size_t earlier = 0; earlier < made; ++earlier) {
    const Node* name = listed->children[earlier].peek("name");
    if (name != nullptr && text.starts_with(std::format("<from {} ", name->text()))) {
      entry = earlier;
    }
  }
  const std::size_t index = actions.size() - made + entry;
  return actions[index].contains("signal_payload") ? member(actions[index], "resume") : Json(index);
}

void read_resume_arguments(Lowering& lowering, const Node& holder, Json& action) {
  if (const Node* target = holder.find("resume_invocation")) {
    const bool is_placeholder = target->text().starts_with('<') && target->text().ends_with('>');
    action["resume"] = is_placeholder ? placeholder_target(lowering, *target) : target->json();
    lowering.need(holder.has("signal_payload") ? "suspension" : "checkpoint");
  }
  if (const Node* subclass = holder.find("runtime_state_subclass")) {
    action["state_schema_version"] = subclass->at("schema_version").text();
  }
}

/// Held in the plan until the first call is there to take it.
void request_crash(Lowering& lowering, const Node& written, Json crash) {
  checkpointer_for(lowering, written);
  if (!lowering.plan.emplace("crash", std::move(crash)).second) {
    written.reject("a case can crash at only one place");
  }
}

void lower_list_checkpoints(Body& body, const Node& field) {
  checkpointer_for(body.lowering, field);
  body.steps.push_back({{"do", "list_checkpoints"}, {"as", "summaries"}});
  body.steps.push_back(update_step(field.text(), variable("summaries")));
}

void lower_delete_checkpoint(Body& body, const Node& invocation_id) {
  checkpointer_for(body.lowering, invocation_id);
  body.steps.push_back({{"do", "delete_checkpoint"}, {"invocation_id", invocation_id.text()}});
}

void lower_abort_after_instance(Body& body, const Node& index) {
  request_crash(body.lowering, index,
                {{"node", body.name}, {"index", index.integer()}, {"raises", true}});
}

void lower_crash_injection(Lowering& lowering, const Node& written) {
  const Node* instance = written.find("after_fan_out_instance");
  const Node& node = instance != nullptr ? instance->at("node") : written.at("after_node");
  bool exists = false;
  for (const Json& graph : member(lowering.plan, "graphs")) {
    for (const Json& candidate : member(graph, "nodes")) {
      exists |= candidate.at("name") == node.text() &&
                (instance == nullptr || candidate.contains("fan_out"));
    }
  }
  if (!exists) {
    node.reject(std::format("the case has no such node as '{}' to crash after", node.text()));
  }
  Json crash = {{"node", node.text()}};
  if (instance != nullptr) {
    crash["index"] = instance->at("index").integer();
  }
  request_crash(lowering, written, std::move(crash));
}

void populate_checkpointer(Lowering& lowering, const Node& runs) {
  checkpointer_for(lowering, runs);
  Json action = invoke_action(lowering, {&lowering.source});
  for (const char* argument : {"resume", "signal_payload", "invocation_id"}) {
    action.erase(argument);
  }
  for (std::int64_t run = 0; run < runs.integer(); ++run) {
    lowering.add_action(action);
  }
}

/// The first run, unless a seeded record stands for it, and then the resume.
void add_resumed_calls(Lowering& lowering, const Node& resume) {
  const Node& source = lowering.source;
  const bool seeded = resume.flag("from_seeded_record");
  if (seeded == resume.flag("from_first_run") || seeded != source.has("seeded_record")) {
    resume.reject("set from_first_run, or else from_seeded_record beside a `seeded_record`");
  }
  lowering.need("checkpoint");
  std::vector<std::size_t> calls;
  Json action = invoke_action(lowering, {&source, &resume});
  action.erase("correlation_id");
  if (seeded) {
    action["resume"] = lowering.plan["checkpointer"]["seed"]["invocation_id"];
  } else {
    calls.push_back(lowering.add_action(invoke_action(lowering, {&source})));
    action["resume"] = calls.front();
    for (const char* key :
         {"expected", "expected_error", "first_run_expected", "first_run_expected_error",
          "saved_record_assertions", "saved_record_assertions_absent_keys"}) {
      lowering.observe(source, key, calls);
    }
  }
  if (const Node* amendment = resume.find("resume_with_modified_items")) {
    action["amend_state"] = amendment->json();
  }
  calls.push_back(lowering.add_action(std::move(action)));
  lowering.observe(resume, {calls.back()});
  lowering.observe(source, calls);
}

bool add_checkpoint_calls(Lowering& lowering) {
  const Node& source = lowering.source;
  if (const Node* seed = source.find("seeded_record")) {
    seed_checkpointer(lowering, *seed);
  }
  if (const Node* crash = source.find("crash_injection")) {
    lower_crash_injection(lowering, *crash);
  }
  if (const Node* runs = source.find("populate_checkpointer_via_runs")) {
    populate_checkpointer(lowering, *runs);
  }
  const Node* resume = source.find("resume");
  if (resume != nullptr) {
    add_resumed_calls(lowering, *resume);
  }
  return resume != nullptr;
}

void assign_crash(Lowering& lowering) {
  if (!lowering.plan.contains("crash")) {
    return;
  }
  const Json crash = lowering.plan["crash"];
  lowering.plan.erase("crash");
  std::int64_t populating = lowering.source.integer("populate_checkpointer_via_runs", 0);
  for (Json& action : lowering.plan["actions"]) {
    if (action.at("do") == "invoke" && populating-- == 0) {
      action["crash"] = crash;
    }
  }
}

}  // namespace

Json lower_migrations(const Node& migrations) {
  Json lowered = Json::array();
  for (const Node& written : migrations.items()) {
    Json& migration = lowered.emplace_back(Json{{"from_version", written.at("from_version").text()},
                                                {"to_version", written.at("to_version").text()}});
    const Node& function = written.at("migrate");
    migration.update(function.is_map() ? Json{{"fields", literal(function.at("update").json())}}
                                       : meaning_of(function));
  }
  return lowered;
}

Family checkpoint_family() {
  return {.begin = lower_checkpointer,
          .directives = {{"abort_after_instance", lower_abort_after_instance},
                         {"lists_checkpoints_into", lower_list_checkpoints},
                         {"deletes_checkpoint", lower_delete_checkpoint}},
          .invoke = read_resume_arguments,
          .calls = add_checkpoint_calls,
          .finish = assign_crash};
}

}  // namespace conform::plan
