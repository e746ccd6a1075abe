#include "harness/telemetry/langfuse/records.hpp"

#include <algorithm>
#include <span>

#include "harness/telemetry/json_cursor.hpp"

namespace conform {
namespace {

using PayloadKeys = std::array<std::string_view, 3>;
constexpr PayloadKeys trace_payloads{"input", "output", "metadata"};
constexpr PayloadKeys observation_payloads{"input", "output", "modelParameters"};

Json unset_field(std::string_view name) {
  const bool is_mapping = name == "metadata" || name == "modelParameters" ||
                          name == "usageDetails" || name == "costDetails";
  return is_mapping ? Json::object() : Json();
}

void add_fields(Json& fields, std::span<const char* const> names, Json::object_t& view) {
  for (const std::string_view name : names) {
    const auto found = fields.find(name);
    const bool is_set = found != fields.end() && !found->is_null();
    view.emplace_back(name, is_set ? std::move(*found) : unset_field(name));
  }
}

/// A field of a trace or an observation as its view has it, or nullptr if it is none of `names`.
const Json* field_in_view(const auto& record, std::string_view key,
                          std::span<const char* const> names, const PayloadKeys& payloads,
                          Json& room) {
  if (std::ranges::find(names, key) == names.end()) {
    return nullptr;
  }
  const Json* field = &member(record.fields, key);
  if (record.has_encoded_payloads && std::ranges::count(payloads, key) > 0) {
    field = &(room = exported_value(*field));
  }
  return field->is_null() ? &(room = unset_field(key)) : field;
}

Json token_counts(const Observation& observation, Timestamp /*epoch*/) {
  const Json& details = member(observation.fields, "usageDetails");
  Json usage = Json::object();
  for (const char* key : {"input", "output", "total"}) {
    if (details.contains(key)) {
      usage[key] = details[key];
    }
  }
  return usage;
}

Json time_view(Timestamp epoch, Timestamp time) {
  return time != 0 ? Json(milliseconds_since(epoch, time)) : Json();
}

/// A member of an observation's view that is not one of its fields.
struct ObservationMember {
  std::string_view key;
  Json (*make)(const Observation&, Timestamp epoch);
};

constexpr auto observation_members = std::to_array<ObservationMember>({
    {"id", [](const Observation& one, Timestamp) -> Json { return one.id; }},
    {"parent", [](const Observation& one,
                  Timestamp) { return one.parent.empty() ? Json() : Json(one.parent); }},
    {"trace_id", [](const Observation& one, Timestamp) -> Json { return one.trace_id; }},
    {"usage", token_counts},
    {"start", [](const Observation& one, Timestamp epoch) { return time_view(epoch, one.start); }},
    {"end", [](const Observation& one, Timestamp epoch) { return time_view(epoch, one.end); }},
    {"duration_ms",
     [](const Observation& one, Timestamp) { return duration_view(one.start, one.end); }},
});
/// How many of those come before the fields.
constexpr std::size_t leading_members = 3;

void decode_fields(Json& fields, const PayloadKeys& keys) {
  for (const std::string_view key : keys) {
    if (const auto field = fields.find(key); field != fields.end()) {
      *field = exported_value(std::move(*field));
    }
  }
}

}  // namespace

void Trace::decode_payloads() {
  if (std::exchange(has_encoded_payloads, false)) {
    decode_fields(fields, trace_payloads);
  }
}

void Observation::decode_payloads() {
  if (std::exchange(has_encoded_payloads, false)) {
    decode_fields(fields, observation_payloads);
  }
}

Trace& LangfuseRecords::trace(const std::string& id) {
  const auto [position, is_new] = trace_positions_.try_emplace(id, traces.size());
  if (is_new) {
    traces.push_back({.id = id});
  }
  return traces[position->second];
}

void LangfuseRecords::add(Observation observation) {
  trace(observation.trace_id);
  observations.push_back(std::move(observation));
}

void LangfuseRecords::append(LangfuseRecords more) {
  for (Trace& added : more.traces) {
    Trace& known = trace(added.id);
    added.is_listed |= known.is_listed;
    if (!known.fields.empty()) {
      known.decode_payloads();
      added.decode_payloads();
      merge_fields(known.fields, std::move(added.fields));
      added.fields = std::move(known.fields);
    }
    known = std::move(added);
  }
  if (observations.capacity() == 0) {
    observations.swap(more.observations);
  }
  std::ranges::move(more.observations, std::back_inserter(observations));
  std::ranges::move(more.rejections, std::back_inserter(rejections));
  unknown_of_observations.merge(more.unknown_of_observations);
  if (more.fields_of_loose_rows) {
    fields_of_loose_rows = *more.fields_of_loose_rows | fields_of_loose_rows.value_or(0);
  }
  is_exported |= more.is_exported;
}

void LangfuseRecords::note_listed_fields(ObservationFields listed) {
  for (std::size_t index = 0; index < listed.size(); ++index) {
    if (!listed[index]) {
      unknown_of_observations.emplace(observation_field_names.at(index));
    }
  }
}

Json stored_value(Json value) {
  std::optional<Json> decoded = value.is_string() ? json_in_text(text_in(value)) : std::nullopt;
  return std::move(decoded ? *decoded : value);
}

Json exported_value(Json value, std::vector<std::string>* replaced) {
  std::optional<Json> once = json_in_text(text_in(value), replaced);
  if (!once) {
    return value;
  }
  std::optional<Json> twice = json_in_text(text_in(*once), replaced);
  return std::move(twice && twice->is_structured() ? *twice : *once);
}

void merge_fields(Json& fields, Json update) {
  for (auto& [key, value] : update.get_ref<Json::object_t&>()) {
    Json& field = fields[key];
    if (key == "metadata" && field.is_object() && value.is_object()) {
      merge_deeply(field, value);
    } else if (key == "tags" && value.is_array()) {
      std::set<Json> tags(value.begin(), value.end());
      tags.insert(field.begin(), field.end());
      field = tags;
    } else if (field.is_null() || !(value.is_null() || (value.is_object() && value.empty()))) {
      field = std::move(value);
    }
  }
}

Json trace_view(Trace trace) {
  Json::object_t view;
  // Room for the observations that an assertion adds.
  view.reserve(trace_field_names.size() + 2);
  view.emplace_back("id", std::move(trace.id));
  trace.decode_payloads();
  add_fields(trace.fields, trace_field_names, view);
  return view;
}

Json observation_view(Observation observation, Timestamp epoch) {
  Json::object_t view;
  // Room for the members below, and for those that a list and a tree add.
  view.reserve(observation_field_names.size() + 10);
  Json::object_t made;
  for (const auto& [key, make] : observation_members) {
    (view.size() < leading_members ? view : made).emplace_back(key, make(observation, epoch));
  }
  observation.decode_payloads();
  add_fields(observation.fields, observation_field_names, view);
  std::ranges::move(made, std::back_inserter(view));
  return view;
}

const Json* trace_member(const Trace& trace, std::string_view key, Json& room) {
  return key == "id" ? &(room = trace.id)
                     : field_in_view(trace, key, trace_field_names, trace_payloads, room);
}

const Json* observation_member(const Observation& observation, std::string_view key,
                               Timestamp epoch, Json& room) {
  const auto* const found = std::ranges::find(observation_members, key, &ObservationMember::key);
  return found != observation_members.end()
             ? &(room = found->make(observation, epoch))
             : field_in_view(observation, key, observation_field_names, observation_payloads, room);
}

}  // namespace conform
