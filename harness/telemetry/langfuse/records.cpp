#include "harness/telemetry/langfuse/records.hpp"

#include <algorithm>
#include <span>

#include "harness/telemetry/json_cursor.hpp"

namespace conform {
namespace {

void add_fields(Json& fields, std::span<const char* const> names, Json::object_t& view) {
  for (const std::string_view name : names) {
    const auto found = fields.find(name);
    Json& field =
        view.emplace_back(name, found != fields.end() ? std::move(*found) : Json()).second;
    if (field.is_null() && (name == "metadata" || name == "modelParameters" ||
                            name == "usageDetails" || name == "costDetails")) {
      field = Json::object();
    }
  }
}

void decode_fields(Json& fields, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const auto field = fields.find(key); field != fields.end()) {
      *field = exported_value(std::move(*field));
    }
  }
}

}  // namespace

void Trace::decode_payloads() {
  if (std::exchange(has_encoded_payloads, false)) {
    decode_fields(fields, {"input", "output", "metadata"});
  }
}

void Observation::decode_payloads() {
  if (std::exchange(has_encoded_payloads, false)) {
    decode_fields(fields, {"input", "output", "modelParameters"});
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
  if (observations.empty()) {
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
      field.update(value, true);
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
  view.emplace_back("id", std::move(observation.id));
  view.emplace_back("parent", observation.parent.empty() ? Json() : Json(observation.parent));
  view.emplace_back("trace_id", std::move(observation.trace_id));
  observation.decode_payloads();
  add_fields(observation.fields, observation_field_names, view);
  Json usage = Json::object();
  for (const char* key : {"input", "output", "total"}) {
    if (view["usageDetails"].contains(key)) {
      usage[key] = view["usageDetails"][key];
    }
  }
  view["usage"] = std::move(usage);

  const bool started = observation.start != 0;
  const bool ended = observation.end != 0;
  view["start"] = started ? Json(milliseconds_since(epoch, observation.start)) : Json();
  view["end"] = ended ? Json(milliseconds_since(epoch, observation.end)) : Json();
  view["duration_ms"] = duration_view(observation.start, observation.end);
  return view;
}

}  // namespace conform
