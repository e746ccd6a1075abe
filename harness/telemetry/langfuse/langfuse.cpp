#include "harness/telemetry/langfuse/langfuse.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

#include "harness/telemetry/otlp/otlp.hpp"

namespace conform {
namespace {

constexpr std::array trace_field_names = {"name",    "userId",     "sessionId", "input",
                                          "output",  "metadata",   "tags",      "release",
                                          "version", "environment"};
constexpr std::array observation_field_names = {
    "type",     "name",  "level",           "statusMessage", "input",      "output",
    "metadata", "model", "modelParameters", "usageDetails",  "promptName", "promptVersion"};

std::string required_id(const Json& record, const char* key, std::string_view what) {
  const Json& id = member(record, key);
  if (!id.is_string() || id.get_ref<const std::string&>().empty()) {
    throw DecodeError(std::format("a Langfuse {} has no `{}`", what, key));
  }
  return id.get<std::string>();
}

Timestamp time_field(const Json& record, const char* key) {
  const Json& text = member(record, key);
  if (text.is_null()) {
    return 0;
  }
  absl::Time time;
  // RFC 3339 lets a space stand for the T.
  const std::string written = absl::StrReplaceAll(text_member(record, key), {{" ", "T"}});
  if (!absl::ParseTime(absl::RFC3339_full, written, &time, nullptr) || time < absl::UnixEpoch()) {
    throw DecodeError(std::format("the Langfuse time `{}: {}` is not RFC 3339", key, text.dump()));
  }
  return static_cast<Timestamp>(absl::ToUnixNanos(time));
}

template <std::size_t Count>
Json fields_named(const Json& record, const std::array<const char*, Count>& names) {
  Json fields = Json::object();
  for (const char* name : names) {
    fields[name] = member(record, name);
  }
  return fields;
}

Observation observation_from(const Json& record, const std::string& trace_id) {
  const Json& parent = member(record, "parentObservationId");
  if (!parent.is_null() && !parent.is_string()) {
    throw DecodeError("a Langfuse observation's `parentObservationId` is not a string");
  }
  if (record.contains("parent_observation_id") || record.contains("start_time")) {
    throw DecodeError(
        "this Langfuse export has snake_case keys; save it with the API's own, such as "
        "`startTime` (in Python, with `by_alias=True`)");
  }
  const bool has_parent = parent.is_string() && parent != "0000000000000000";
  Observation observation{.id = required_id(record, "id", "observation"),
                          .parent = has_parent ? parent.get<std::string>() : "",
                          .trace_id = trace_id,
                          .start = time_field(record, "startTime"),
                          .end = time_field(record, "endTime"),
                          .fields = fields_named(record, observation_field_names)};
  observation.fields["type"] = required_id(record, "type", "observation");
  // The names that Langfuse's newer and older interfaces use.
  for (const auto& [name, alias] :
       {std::pair{"model", "providedModelName"}, {"usageDetails", "usage"}}) {
    if (observation.fields[name].is_null()) {
      observation.fields[name] = member(record, alias);
    }
  }
  return observation;
}

void require_observation_list(const Json& list) {
  if (!list.is_array()) {
    throw DecodeError("a Langfuse trace's `observations` is not a list");
  }
}

/// The record with its stored JSON text decoded. Trace payloads are exported encoded twice.
Json with_stored_values(Json record) {
  if (!record.is_object()) {
    throw DecodeError(std::format("a Langfuse record is {}, not an object", record.type_name()));
  }
  for (const char* key : {"input", "output", "metadata", "modelParameters"}) {
    record[key] = stored_value(stored_value(member(record, key)));
  }
  return record;
}

void read_exported_trace(const Json& trace, const Json& observations, LangfuseRecords& records) {
  const std::string id = required_id(trace, "id", "trace");
  records.trace(id).fields = fields_named(with_stored_values(trace), trace_field_names);
  require_observation_list(observations);
  for (const Json& record : observations) {
    if (record.is_string()) {
      throw DecodeError(
          "this Langfuse export lists only the ids of a trace's observations; "
          "export the trace itself");
    }
    records.add(observation_from(with_stored_values(record), id));
  }
}

/// Lays an ingestion event's body over a record: unset fields stay, metadata merges deeply and
/// tags form a sorted union.
void merge_body(Json& record, const Json& body) {
  for (const auto& [key, value] : body.items()) {
    if (value.is_null()) {
      continue;
    }
    Json& field = record[key];
    if (key == "metadata" && field.is_object() && value.is_object()) {
      field.update(value, true);
    } else if (key == "tags" && value.is_array()) {
      std::set<Json> tags(value.begin(), value.end());
      tags.insert(field.begin(), field.end());
      field = tags;
    } else {
      field = value;
    }
  }
}

/// An ingestion event about a trace or an observation.
struct IngestionEvent {
  Timestamp time = 0;
  bool is_update = false;
  /// `trace`, `span`, `generation`, `observation` and so on.
  std::string subject;
  Json body;
};

/// The events that concern traces and observations, once each, in the order in which they merge.
std::vector<IngestionEvent> merge_order(const std::vector<Json>& events) {
  const std::set<std::string> other_subjects = {"score", "sdk", "dataset-run-item"};
  std::set<std::string> seen;
  std::vector<IngestionEvent> ordered;
  for (const Json& event : events) {
    const std::string type = required_id(event, "type", "ingestion event");
    const std::string subject = type.substr(0, type.rfind('-'));
    if (seen.insert(required_id(event, "id", "ingestion event")).second &&
        !other_subjects.contains(subject)) {
      ordered.push_back({time_field(event, "timestamp"), type.ends_with("-update"), subject,
                         member(event, "body")});
    }
  }
  std::ranges::stable_sort(ordered, {}, [](const IngestionEvent& event) {
    return std::pair{event.time, event.is_update};
  });
  return ordered;
}

Json mapping_or_empty(const Json& value) {
  return value.is_null() ? Json::object() : value;
}

/// Unlike an export, a result holds plain JSON: a string there is a string.
void read_langfuse_result(const Json& recorded, LangfuseRecords& records) {
  if (!recorded.is_array() && !recorded.is_null()) {
    throw DecodeError("a result's `langfuse` is not a list of `{trace, observations}`");
  }
  for (const Json& entry : recorded) {
    const Json& trace = member(entry, "trace");
    const std::string id = required_id(trace, "id", "trace");
    records.trace(id).fields = fields_named(trace, trace_field_names);
    require_observation_list(member(entry, "observations"));
    for (const Json& record : entry.at("observations")) {
      records.add(observation_from(record, id));
    }
  }
}

Json trace_view(const Trace& trace) {
  Json view = {{"id", trace.id}};
  view.update(fields_named(trace.fields, trace_field_names));
  view["metadata"] = mapping_or_empty(view["metadata"]);
  return view;
}

Json observation_view(const Observation& observation, Timestamp epoch) {
  Json view = {{"id", observation.id},
               {"parent", observation.parent.empty() ? Json() : Json(observation.parent)},
               {"trace_id", observation.trace_id}};
  view.update(fields_named(observation.fields, observation_field_names));
  view["type"] = absl::AsciiStrToLower(view["type"].get<std::string>());
  if (view["level"].is_null()) {
    view["level"] = "DEFAULT";
  }
  for (const char* key : {"metadata", "modelParameters", "usageDetails"}) {
    view[key] = mapping_or_empty(view[key]);
  }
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
  view["duration_ms"] =
      started && ended ? Json(milliseconds_since(observation.start, observation.end)) : Json();
  return view;
}

}  // namespace

Trace& LangfuseRecords::trace(const std::string& id) {
  const auto [position, is_new] = trace_positions_.try_emplace(id, traces_.size());
  if (is_new) {
    traces_.push_back({.id = id});
  }
  return traces_[position->second];
}

void LangfuseRecords::add(Observation observation) {
  trace(observation.trace_id);
  observations_.push_back(std::move(observation));
}

Json stored_value(const Json& value) {
  if (!value.is_string()) {
    return value;
  }
  return try_parse_json(value.get_ref<const std::string&>()).value_or(value);
}

bool is_langfuse_export(const Json& document) {
  if (document.is_array()) {
    return !document.empty() && document.front().is_object() &&
           is_langfuse_export(document.front());
  }
  const Json& page = member(document, "data");
  return document.contains("observations") || (page.is_array() && is_langfuse_export(page)) ||
         (document.contains("traceId") && document.contains("type") &&
          document.contains("startTime"));
}

void read_langfuse_export(const Json& document, LangfuseRecords& records) {
  if (!is_langfuse_export(document)) {
    throw DecodeError(
        "this is neither a Langfuse trace with its `observations` nor a list of "
        "observations");
  }
  if (document.is_array()) {
    for (const Json& entry : document) {
      read_langfuse_export(entry, records);
    }
  } else if (document.contains("observations")) {
    const Json& trace = document.contains("trace") ? document.at("trace") : document;
    read_exported_trace(trace, document.at("observations"), records);
  } else if (document.contains("traceId")) {
    records.add(observation_from(with_stored_values(document),
                                 required_id(document, "traceId", "observation")));
  } else {
    read_langfuse_export(document.at("data"), records);
  }
}

void ingest_langfuse_events(const std::vector<Json>& events, LangfuseRecords& records) {
  std::map<std::string, std::size_t> positions;
  std::vector<Json> merged;
  for (const IngestionEvent& event : merge_order(events)) {
    const std::string id = required_id(event.body, "id", event.subject);
    if (event.subject == "trace") {
      merge_body(records.trace(id).fields, event.body);
      continue;
    }
    const auto [position, is_new] = positions.try_emplace(id, merged.size());
    if (is_new) {
      merged.push_back({{"type", event.subject}});
    }
    merge_body(merged[position->second], event.body);
  }
  for (const Json& record : merged) {
    records.add(observation_from(record, required_id(record, "traceId", "observation")));
  }
}

void add_langfuse_view(Json& action, const LangfuseRecords& records, Timestamp epoch) {
  const bool own_epoch = epoch == 0;
  for (const Observation& observation : records.observations()) {
    if (own_epoch && observation.start != 0 && (epoch == 0 || observation.start < epoch)) {
      epoch = observation.start;
    }
  }
  Json& traces = action["traces"] = Json::array();
  for (const Trace& trace : records.traces()) {
    traces.push_back(trace_view(trace));
  }
  Json& observations = action["observations"] = Json::array();
  for (const Observation& observation : records.observations()) {
    observations.push_back(observation_view(observation, epoch));
  }
}

void add_langfuse_view(Json& action, const Traffic& traffic, Timestamp epoch) {
  LangfuseRecords records;
  read_langfuse_result(member(action, "langfuse"), records);
  action.erase("langfuse");
  ingest_langfuse_spans(traffic.langfuse_spans, records);
  ingest_langfuse_events(traffic.langfuse_events, records);
  add_langfuse_view(action, records, epoch);
}

}  // namespace conform
