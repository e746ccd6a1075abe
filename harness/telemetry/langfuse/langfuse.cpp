#include "harness/telemetry/langfuse/langfuse.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

namespace conform {
namespace {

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

/// Moves the fields that are kept out of the record. Only `is_exported` ones are JSON text.
Observation observation_from(Json& record, const std::string& trace_id, bool is_exported) {
  if (record.is_string()) {
    throw DecodeError(
        "this Langfuse export lists only the ids of a trace's observations; "
        "export the trace itself");
  }
  const Json& parent = member(record, "parentObservationId");
  if (!parent.is_null() && !parent.is_string()) {
    throw DecodeError("a Langfuse observation's `parentObservationId` is not a string");
  }
  if (record.contains("parent_observation_id") || record.contains("start_time")) {
    throw DecodeError(
        "this Langfuse export has snake_case keys; save it with the API's own, such as "
        "`startTime` (in Python, with `by_alias=True`)");
  }
  for (const std::string_view known :
       {"parentObservationId", "startTime", "endTime", "name", "level", "statusMessage", "input",
        "output", "metadata", "usageDetails"}) {
    if (!record.contains(known)) {
      for (const auto& entry : members_of(record)) {
        refuse_misspelling(entry.first, known);
      }
    }
  }
  const bool has_parent = parent.is_string() && parent != "0000000000000000";
  Observation observation{.id = required_id(record, "id", "observation"),
                          .parent = has_parent ? parent.get<std::string>() : "",
                          .trace_id = trace_id,
                          .start = time_field(record, "startTime"),
                          .end = time_field(record, "endTime"),
                          .has_encoded_payloads = is_exported};
  required_id(record, "type", "observation");
  Json& fields = observation.fields;
  for (const std::string_view name : observation_field_names) {
    if (const auto field = record.find(name); field != record.end()) {
      const bool is_encoded = is_exported && name == "metadata" && field->is_string();
      fields[name] = is_encoded ? stored_value(stored_value(*field)) : std::move(*field);
    }
  }
  // The names that Langfuse's newer and older interfaces use.
  for (const auto& [name, alias] :
       {std::pair{"model", "providedModelName"}, {"usageDetails", "usage"}}) {
    if (member(fields, name).is_null() && record.contains(alias)) {
      fields[name] = record[alias];
    }
  }
  return observation;
}

/// `entry` is `{trace, observations}`, or a trace with its `observations`.
void read_trace(Json& entry, bool is_exported, LangfuseRecords& records) {
  const Json& trace = entry.contains("trace") ? member(entry, "trace") : entry;
  const std::string id = required_id(trace, "id", "trace");
  Json& fields = records.trace(id).fields;
  for (const std::string_view name : trace_field_names) {
    // A trace's payloads are exported encoded twice.
    const bool is_encoded =
        is_exported && (name == "input" || name == "output" || name == "metadata");
    fields[name] =
        is_encoded ? stored_value(stored_value(member(trace, name))) : member(trace, name);
  }
  if (!member(entry, "observations").is_array()) {
    throw DecodeError("a Langfuse trace's `observations` is not a list");
  }
  for (Json& record : entry["observations"]) {
    records.add(observation_from(record, id, is_exported));
  }
}

void read_exported(Json& entry, LangfuseRecords& records) {
  if (entry.contains("observations")) {
    read_trace(entry, true, records);
  } else if (entry.contains("traceId")) {
    records.add(observation_from(entry, required_id(entry, "traceId", "observation"), true));
  } else if (member(entry, "data").is_array()) {
    for (Json& listed : entry["data"]) {
      read_exported(listed, records);
    }
  } else {
    throw DecodeError(
        "this is neither a Langfuse trace with its `observations` nor a list of observations");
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

}  // namespace

void read_langfuse_export(JsonCursor document, Telemetry& telemetry) {
  read_exported(telemetry.langfuse_exports.emplace_back(document.value()), telemetry.langfuse);
}

void read_langfuse_batch(JsonCursor document, Telemetry& telemetry) {
  Json request = document.value();
  if (!request["batch"].is_array()) {
    throw DecodeError("a Langfuse `batch` is not a list");
  }
  std::ranges::move(request["batch"], std::back_inserter(telemetry.langfuse_events));
}

void read_langfuse_result(Json recorded, LangfuseRecords& records) {
  if (!recorded.is_array() && !recorded.is_null()) {
    throw DecodeError("a result's `langfuse` is not a list of `{trace, observations}`");
  }
  for (Json& entry : recorded) {
    read_trace(entry, false, records);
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
      // Without a start of its own, an observation starts with its first event.
      const absl::Time time = absl::FromUnixNanos(static_cast<std::int64_t>(event.time));
      merged.push_back(
          {{"type", event.subject},
           {"startTime", absl::FormatTime(absl::RFC3339_full, time, absl::UTCTimeZone())}});
    }
    merge_body(merged[position->second], event.body);
  }
  for (Json& record : merged) {
    records.add(observation_from(record, required_id(record, "traceId", "observation"), false));
  }
}

}  // namespace conform
