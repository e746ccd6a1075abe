#include "harness/telemetry/langfuse/records.hpp"

#include <span>

#include <absl/strings/ascii.h>

namespace conform {
namespace {

void add_fields(Json& fields, std::span<const char* const> names, Json& view) {
  for (const std::string_view name : names) {
    Json& field = view[name] = std::move(fields[name]);
    if (field.is_null() &&
        (name == "metadata" || name == "modelParameters" || name == "usageDetails")) {
      field = Json::object();
    }
  }
}

}  // namespace

void Observation::decode_payloads() {
  if (std::exchange(has_encoded_payloads, false)) {
    for (const char* key : {"input", "output", "modelParameters"}) {
      fields[key] = stored_value(stored_value(std::move(fields[key])));
    }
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
  Json& fields = observation.fields;
  fields["type"] = absl::AsciiStrToLower(text_member(fields, "type"));
  if (fields["level"].is_null()) {
    fields["level"] = "DEFAULT";
  }
  trace(observation.trace_id);
  observations.push_back(std::move(observation));
}

Json stored_value(Json value) {
  std::optional<Json> decoded = value.is_string() ? try_parse_json(text_in(value)) : std::nullopt;
  return std::move(decoded ? *decoded : value);
}

Json trace_view(Trace trace) {
  Json view = {{"id", trace.id}};
  add_fields(trace.fields, trace_field_names, view);
  return view;
}

Json observation_view(Observation observation, Timestamp epoch) {
  Json view = {{"id", observation.id},
               {"parent", observation.parent.empty() ? Json() : Json(observation.parent)},
               {"trace_id", observation.trace_id}};
  observation.decode_payloads();
  add_fields(observation.fields, observation_field_names, view);
  Json usage = Json::object();
  for (const char* key : {"input", "output", "total"}) {
    if (view["usageDetails"].contains(key)) {
      usage[key] = view["usageDetails"][key];
    }
  }
  view["usage"] = usage;

  const bool started = observation.start != 0;
  const bool ended = observation.end != 0;
  view["start"] = started ? Json(milliseconds_since(epoch, observation.start)) : Json();
  view["end"] = ended ? Json(milliseconds_since(epoch, observation.end)) : Json();
  view["duration_ms"] = duration_view(observation.start, observation.end);
  return view;
}

}  // namespace conform
