#include "adapter/reference/langfuse/observer.hpp"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include "adapter/reference/langfuse/call_observation.hpp"
#include "adapter/reference/runtime/formats.hpp"

namespace conform::reference {
namespace {

using observability::Ending;
using observability::Unit;

bool is_uuid(const std::string& text) {
  static const RE2 uuid("[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}");
  return RE2::FullMatch(text, uuid);
}

/// The trace fields that caller metadata sets: itself, and the promoted `userId`.
Json caller_trace_fields(const Json& entries) {
  const Json& user = member(entries, "userId");
  return {{"metadata", entries},
          {"userId", user.is_string() || user.is_null() ? user : Json(json_text(user))}};
}

/// The metadata that every observation has (§8.4.2).
Json common_metadata(const Identity& identity, const Lineage& lineage, const Json& caller) {
  Json metadata = caller;
  metadata["correlation_id"] = identity.correlation_id;
  metadata["namespace"] = lineage.path();
  metadata["attempt_index"] = lineage.attempt_index;
  if (const auto index = lineage.fan_out_index()) {
    metadata["fan_out_index"] = *index;
  }
  if (const auto branch = lineage.branch_name()) {
    metadata["branch_name"] = *branch;
  }
  return metadata;
}

/// The metadata that only some kinds of unit have.
Json structure_metadata(const Unit& unit) {
  const Json& config = unit.config;
  switch (unit.kind) {
    case Unit::Kind::subgraph:
      return {{"subgraph_name", unit.subgraph_name}};
    case Unit::Kind::fan_out: {
      // As on the span, 0 stands for no bound.
      const Json& concurrency = member(config, "concurrency");
      return {{"fan_out_item_count", member(config, "item_count")},
              {"fan_out_concurrency", concurrency.is_null() ? Json(0) : concurrency},
              {"fan_out_error_policy", member(config, "error_policy")}};
    }
    case Unit::Kind::instance:
      return {{"fan_out_parent_node_name", unit.lineage.node_name()},
              {"subgraph_name", unit.subgraph_name}};
    case Unit::Kind::parallel_branches:
      return {{"parallel_branches_branch_count", member(config, "branch_count")},
              {"parallel_branches_error_policy", member(config, "error_policy")}};
    case Unit::Kind::branch:
      return {{"parallel_branches_parent_node_name", unit.lineage.node_name()},
              {"subgraph_name", unit.subgraph_name.empty() ? Json() : Json(unit.subgraph_name)}};
    default:
      return Json::object();
  }
}

Json unit_metadata(const Unit& unit) {
  Json metadata = common_metadata(*unit.identity, unit.lineage, *unit.metadata);
  metadata.update(without_nulls(structure_metadata(unit)));
  if (unit.step) {
    metadata["step"] = *unit.step;
  }
  if (unit.detaches) {
    metadata["detached"] = true;
    metadata["detached_child_trace_ids"] = Json::array();
  }
  return metadata;
}

}  // namespace

std::string langfuse_trace_id(const std::string& invocation_id) {
  if (!is_uuid(invocation_id)) {
    constexpr std::size_t hex_digits = 32;
    return sha256_hex(invocation_id).substr(0, hex_digits);
  }
  std::string id = absl::AsciiStrToLower(invocation_id);
  std::erase(id, '-');
  return id;
}

LangfuseObserver::LangfuseObserver(LangfuseClient& client, Scheduler& scheduler,
                                   LangfusePrivacy privacy, bool renders_generations)
    : client_(client),
      scheduler_(scheduler),
      privacy_(std::move(privacy)),
      renders_generations_(renders_generations) {}

void LangfuseObserver::open(const Unit& unit) {
  if (unit.kind == Unit::Kind::invocation) {
    open_trace(unit);
    return;
  }
  Place place = places_.at(unit.parent->id);
  place.observation = client_.start_observation(
      place.trace_id, place.observation, unit.start,
      {{"type", "span"}, {"name", unit.name}, {"metadata", unit_metadata(unit)}});
  places_[unit.id] = std::move(place);
}

void LangfuseObserver::close(const Unit& unit, const Ending& ending) {
  if (const auto observation = places_.at(unit.id).observation) {
    if (ending.outcome == Ending::Outcome::failed) {
      client_.update_observation(*observation,
                                 {{"level", "ERROR"}, {"statusMessage", ending.category()}});
    }
    client_.end_observation(*observation, ending.time);
  } else {
    close_trace(unit, ending);
  }
  places_.erase(unit.id);
}

void LangfuseObserver::augment(const Unit& unit, const Json& entries) {
  const Place& place = places_.at(unit.id);
  if (place.observation) {
    client_.update_observation(*place.observation, {{"metadata", entries}});
  } else {
    client_.update_trace(place.trace_id, caller_trace_fields(entries));
  }
}

bool LangfuseObserver::renders(const TypedEvent& event) const {
  const std::string_view type = observation_type_for(event);
  return !event.internal && !type.empty() && (renders_generations_ || type != "generation");
}

void LangfuseObserver::render(const Event& event, const Unit& parent) {
  const TypedEvent& call = *event.as<TypedEvent>();
  const Json& latency = member(call.fields, "latency_ms");
  const Timestamp start = event.time - from_ms(latency.is_number() ? latency.get<double>() : 0);
  const Place& place = places_.at(parent.id);
  const std::size_t observation = client_.start_observation(
      place.trace_id, place.observation, start,
      {{"metadata", common_metadata(*event.identity, event.lineage, *event.metadata)}});
  client_.update_observation(observation, call_observation(call, privacy_));
  client_.end_observation(observation, event.time);
}

void LangfuseObserver::open_trace(const Unit& unit) {
  const Identity& identity = *unit.identity;
  const std::string id =
      langfuse_trace_id(unit.is_detached_root() ? scheduler_.new_uuid() : identity.invocation_id);
  places_[unit.id] = {.trace_id = id};

  Json metadata = {{"correlation_id", identity.correlation_id},
                   {"entry_node", unit.entry_node},
                   {"spec_version", observability::spec_version},
                   {"implementation_name", observability::implementation_name},
                   {"implementation_version", observability::implementation_version}};
  if (unit.is_detached_root()) {
    metadata["detached_from_invocation_id"] = identity.invocation_id;
    client_.append_metadata(places_.at(unit.parent->id).observation.value(),
                            "detached_child_trace_ids", id);
  } else if (!is_uuid(identity.invocation_id)) {
    metadata["invocation_id"] = identity.invocation_id;
  }
  const Json stub = {{"entry_node", unit.entry_node}, {"correlation_id", identity.correlation_id}};
  client_.update_trace(id,
                       {{"name", unit.is_detached_root() ? unit.entry_node : identity.label},
                        {"sessionId", identity.session_id ? Json(*identity.session_id) : Json()},
                        {"input", unit.state ? privacy_.trace_input(*unit.state, stub) : stub},
                        {"metadata", metadata}});
  client_.update_trace(id, caller_trace_fields(*unit.metadata));
}

void LangfuseObserver::close_trace(const Unit& unit, const Ending& ending) {
  const std::string& id = places_.at(unit.id).trace_id;
  // The stub's status has no word for a suspension; the resumed call completes the same trace.
  if (ending.state && ending.outcome != Ending::Outcome::suspended) {
    const Json stub = {
        {"final_node", ending.final_node},
        {"status", ending.outcome == Ending::Outcome::succeeded ? "completed" : "failed"}};
    client_.update_trace(id, {{"output", privacy_.trace_output(*ending.state, stub)}});
  }
  client_.end_trace(id);
}

}  // namespace conform::reference
